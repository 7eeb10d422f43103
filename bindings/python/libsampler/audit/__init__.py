"""`libsampler audit`: what the guard would have cut from a log.

`lines` reads the files, `records` finds the replies in a line, and `verdicts` judges them. `report`
prints the result, and `page` draws it. One line is in memory at a time.
"""
