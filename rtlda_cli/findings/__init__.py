"""What a table shows about its samples before any rule is fitted. Each file finds and words one kind of thing."""
