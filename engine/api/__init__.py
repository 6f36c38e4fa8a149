"""What the front ends call: one module for each subject, with the values that its methods take and return.

Nothing is imported here, so that a command loads only the subjects that it uses.
"""
