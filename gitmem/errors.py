"""Expected failures. Each message names the cause and, where there is one, the next command."""


class GitmemError(Exception):
    exit_code = 1


class UsageError(GitmemError):
    exit_code = 2
