"""Torch's functions by name, in the groups that the simulation treats alike."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNAFFECTED = _names("""
    size dim numel nelement stride item tolist untyped_storage is_contiguous is_floating_point
    is_complex data_ptr requires_grad_ _set_grad_enabled __len__ __hash__ __bool__ __int__
    __float__ __index__
""")
"""Frequent calls that neither make a tensor nor depend on its device."""

LAYERS = _names("""
    linear bilinear conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d
    matmul mm bmm addmm embedding embedding_bag multi_head_attention_forward
    scaled_dot_product_attention lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell
""")
RECURRENT_LAYERS = _names("lstm gru rnn_tanh rnn_relu")
PACKING = _names("_pack_padded_sequence _pad_packed_sequence")

FOLLOW_FIRST = _names("""
    copy_ fill_ fill expand_as view_as reshape_as resize_as_ resize_as is_same_size is_set_to
    ctc_loss tensor_split result_type _has_compatible_shallow_copy_type broadcast_tensors
    atleast_1d atleast_2d atleast_3d
""")
"""These copy their other tensors, or read only their shapes or numbers."""

REFUSE_CPU_SCALARS = _names("""
    cat concat concatenate stack hstack vstack dstack column_stack embedding index_select gather
    scatter scatter_ scatter_add scatter_add_ cross_entropy_loss nll_loss_nd binary_cross_entropy
    equal
""")
"""Elementwise kernels take a 0-dim CPU tensor as a number. These kernels check every argument."""

IN_PLACE_OPERATORS = _names("""
    __iadd__ __isub__ __imul__ __idiv__ __ifloordiv__ __imod__ __ipow__ __iand__ __ior__ __ixor__
    __ilshift__ __irshift__
""")
