"""What a graph would do on a GPU, from TensorFlow's own list of kernels. No GPU is needed."""

from functools import cache

ARGUMENTS = {"Placeholder"}  # they come from the host


@cache
def gpu_kernels(op_type):
    from tensorflow.python.framework import kernels

    registered = kernels.get_registered_kernels_for_op(op_type).kernel
    return [one for kind in ("GPU", "DEFAULT") for one in registered if one.device_type == kind]


def gpu_kernel(op):
    """The kernel that takes this op's types, or None."""

    def allows(constraint):
        given = op.node_def.attr[constraint.name]
        types = given.list.type or [given.type]
        return set(types) <= set(constraint.allowed_values.list.type)

    return next((one for one in gpu_kernels(op.type) if all(map(allows, one.constraint))), None)


def argument_names(op, arguments):
    """One for each tensor, as an argument can stand for a list of them."""
    names = []
    for argument in arguments:
        count = op.get_attr(argument.number_attr) if argument.number_attr else 1
        count = len(op.get_attr(argument.type_list_attr)) if argument.type_list_attr else count
        names += [argument.name] * count
    return names


def on_host(op, arguments, place):
    kernel = None if op.type in ARGUMENTS else gpu_kernel(op)
    return kernel is None or argument_names(op, arguments)[place] in kernel.host_memory_arg


def without_gpu_kernel(graph):
    ops = [op for op in graph.get_operations() if op.type not in ARGUMENTS]
    return {op.type for op in ops if not gpu_kernel(op)}


def reads_from_gpu(graph):
    """The tensors that are made in the GPU's memory and needed in the host's."""
    return {
        tensor.name
        for op in graph.get_operations()
        for place, tensor in enumerate(op.inputs)
        if tensor.op.type != "Const"  # the host has those from the start
        and not on_host(tensor.op, tensor.op.op_def.output_arg, tensor.value_index)
        and (on_host(op, op.op_def.input_arg, place) or (op.type.endswith("If") and place == 0))
    }
