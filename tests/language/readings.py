"""Where the contract can be read in two ways, both are tried, and the compiler may follow either."""

QUESTIONS = {
    "spelling": "Do two whole values differ if only an order, a spelling or an empty list tells them apart?",
    "empty": "Is an empty list or object that appears or vanishes a change?",
    "place": "Is an alternative's fault at its own item, or at all the items that the rule is looking at?",
    "some": "Has a failed `some` one fault, or one for each item?",
    "copies": "Of the values under a [*] that are found together, does it matter how often each is there?",
    "default": "Is an absent operand the same value as one that equals its default?",
    "parts": "Is each part of a rule's `allOf` a rule of its own, as far as the pairing of items goes?",
    "whole": "Is a last [*] in an immutable path the whole list or map?",
    "either": "For `immutable`, must one and the same object meet the selector, `when` and `unless`?",
    "borrowed": "Can an object meet a condition on an item that only the other object has?",
    "replaced": "In a list without keys that only `items` names, is an edited item removed and added?",
    "ephemeral": "Does a rule skip an ephemeral container if only a part of it is on what that cannot set?",
}


class UnspecifiedError(Exception):
    """The contract does not say what happens, so any verdict will do. An evaluation error still will not."""


class Reading:
    def __init__(self, answers):
        self.answers = dict(answers)

    def says(self, question):
        assert question in QUESTIONS
        return self.answers.setdefault(question, False)


def verdicts(refuses):
    """What `refuses(reading)` gives under each way to answer the questions that it asks."""
    found, pending = set(), [{}]
    while pending:
        given = pending.pop()
        reading = Reading(given)
        try:
            found.add(bool(refuses(reading)))
        except UnspecifiedError:
            return {True, False}
        asked = list(reading.answers.items())
        pending += [dict(asked[:index]) | {asked[index][0]: True} for index in range(len(given), len(asked))]
    return found
