# modes: static
import tensorflow as tf

tf.experimental.numpy.experimental_enable_numpy_behavior()
counts = tf.ones((2, 3), tf.int32)
counts + tf.ones(3)  # shape: [2, 3]
counts * 0.5  # shape: [2, 3]
counts[[0, 1, 0]]  # shape: [3, 3]
counts - tf.ones(4)  # error: broadcast-mismatch
