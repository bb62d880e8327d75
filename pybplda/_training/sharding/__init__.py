"""Training on a corpus that does not fit in memory.

The stream is read twice. The first read collects word and label statistics. The second counts the
words and partitions the rows at random into a resident sample, and shards on disk or on a cluster.
"""
