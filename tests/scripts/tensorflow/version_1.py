# modes: static
# A name that only TensorFlow 1 has shows that the calls below mean what they meant there.
import numpy as np
import tensorflow as tf

images = tf.placeholder(tf.float32, [None, 784])
weights = tf.Variable(tf.zeros([784, 10]))
logits = tf.matmul(tf.reshape(images, [32, 784]), weights)  # shape: [32, 10]
labels = tf.zeros([32], tf.int32)

tf.nn.in_top_k(logits, labels, 1)
tf.where(labels > 0, logits, -logits)  # shape: [32, 10]
tf.constant([1, 2], shape=[2, 3])  # shape: [2, 3]
tf.nn.dropout(logits, 1.0)  # shape: [32, 10]
tf.concat(1, [logits, logits])
tf.split(1, 2, logits)
tf.nn.convolution(tf.ones([1, 8, 8, 3]), tf.ones([3, 3, 3, 4]), "SAME", [2, 2])
tf.losses.mean_squared_error(logits, logits) + tf.ones([5])
tf.equal(tf.convert_to_tensor([np.argmax(row) for row in np.eye(3)]), tf.constant([0, 1, 2]))
if logits == None:
    pass
tf.zeros([weights.get_shape()[1].value, len(weights.shape.dims), 2])  # shape: [?, ?, 2]

tf.matmul(logits, weights)  # error: inner-size-mismatch
