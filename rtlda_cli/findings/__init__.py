"""What a table shows about its samples before any rule is fitted. These functions give evidence, not wording."""
