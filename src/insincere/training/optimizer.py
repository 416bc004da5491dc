"""AdamW, in a form that keeps a GPU busy."""

from collections.abc import Sequence

import keras

from insincere.models.tensors import ON_TENSORFLOW, Tensor

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7
NEVER_DECAYED = ["bias", "embeddings"]
LOSS_SCALE = 256.0  # lifts small gradients into float16's range, and overflows only past 255


def compile_with_adam(model: keras.Model, weight_decay: float) -> keras.Optimizer:
    if ON_TENSORFLOW:
        adam = FusedAdam(weight_decay, LOSS_SCALE if model.compute_dtype == "float16" else None)
    else:
        adam = keras.optimizers.Adam(
            0.0, BETA_1, BETA_2, EPSILON, weight_decay=weight_decay or None
        )
        adam.exclude_from_weight_decay(var_names=NEVER_DECAYED)
    model.compile(adam, jit_compile=False, auto_scale_loss=not ON_TENSORFLOW)
    model.optimizer.build(model.trainable_variables)
    return model.optimizer


class FusedAdam(keras.Optimizer):  # type: ignore[misc]
    """Keras's Adam as one TensorFlow op for each weight, where Keras's own takes thirty.

    Keras's loss scaling asks the GPU at every step whether a gradient has overflowed. This keeps
    one scale, and takes a number that has overflowed as zero.
    """

    def __init__(self, decay: float, loss_scale: float | None) -> None:
        super().__init__(learning_rate=0.0, loss_scale_factor=loss_scale)
        self.decay = decay

    def build(self, variables: Sequence[keras.Variable]) -> None:
        super().build(variables)
        self.moments = self.add_optimizer_variables(variables, ["momentum", "velocity"])

    def require_gradients(self) -> None:
        """Half precision that always overflows must fail, so that the run falls back from it."""
        _, [first_velocity, *_] = self.moments  # its layer is the last that a gradient reaches
        if self.loss_scale_factor and not first_velocity.numpy().any():
            raise FloatingPointError("every gradient overflowed")

    def apply(self, gradients: Sequence[Tensor], variables: Sequence[keras.Variable]) -> None:
        import tensorflow as tf

        self.iterations.assign_add(1)
        step = tf.cast(self.iterations.value, tf.float32)
        rate = tf.convert_to_tensor(self.learning_rate.value)
        # Adam does not see the scale of its gradients, except against epsilon.
        epsilon = EPSILON * (self.loss_scale_factor or 1)
        beta1, beta2, epsilon, zero = map(tf.constant, (BETA_1, BETA_2, epsilon, 0.0))
        numbers = {"beta1_power": beta1**step, "beta2_power": beta2**step, "lr": rate}
        numbers |= {"beta1": beta1, "beta2": beta2, "epsilon": epsilon}
        decay = rate * self.decay
        for gradient, variable, *moments in zip(gradients, variables, *self.moments, strict=True):
            if gradient is None:
                continue
            gradient = tf.convert_to_tensor(gradient)
            if self.loss_scale_factor:
                gradient = tf.where(tf.math.is_finite(gradient), gradient, zero)
            var, m, v = (one.value.handle for one in (variable, *moments))
            if self.decay and not any(name in variable.name for name in NEVER_DECAYED):
                tf.raw_ops.ResourceApplyGradientDescent(var=var, alpha=decay, delta=variable.value)
            tf.raw_ops.ResourceApplyAdam(var=var, m=m, v=v, grad=gradient, **numbers)
            if variable.constraint:
                variable.assign(variable.constraint(variable))
