from django.dispatch import Signal

# Sent with the `rater`, in the transaction that erases their answers.
# The answers are still there, so that copies of them can be recognised.
rater_withdrew = Signal()
