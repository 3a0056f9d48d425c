"""Decides every manifest of some input as a CREATE, in flat memory and on several cores."""
