from django.dispatch import Signal

# Sent with `survey` and `rater`, the label that ratings_frame gave them, in the transaction that erases their answers.
rater_withdrew = Signal()
