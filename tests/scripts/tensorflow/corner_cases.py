import numpy as np
import tensorflow as tf

bands = tf.reshape(tf.range(6.0), (1, 1, 1, 6))
strongest = tf.nn.max_pool(bands, [1, 1, 1, 2], [1, 1, 1, 2], "VALID")  # shape: [1, 1, 1, 3]
assert tf.reduce_sum(strongest) == 9
tf.tensordot(tf.ones((2, 5)), tf.ones((5, 3)), tf.constant([[1], [0]]))  # shape: [2, 3]
counts = tf.ones(2, tf.int32)
counts + np.ones(2)  # shape: [2] int32
counts / np.ones(2)  # shape: [2] float64
np.ones(2) == counts  # shape: [2] bool
tf.nn.max_pool(bands, [1, 1, 1, 4], [1, 1, 1, 4], "VALID")  # error: uneven-split
