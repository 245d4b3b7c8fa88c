"""What each chart shows: its figures, words and colours, as one of the few `shapes`.

Altair and the page each draw those shapes, and know nothing of elections. Nothing here imports
Altair, so that writing a page does not pay for it.
"""
