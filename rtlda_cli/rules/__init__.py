"""Classification rules. Each module has two functions:

fit(train, method) gives a `Rule`.
trials(train, new, methods) gives, for each method, a rule and `new` in the form that it takes. The
methods differ only in k, lambda and nu, so they can share work.
"""

from . import blend, growth, rda, rtlda

RULES = {"rtlda": rtlda, "rda": rda, "growth": growth, "blend": blend}
