rs_sources(apply.c backprop.c backward.c descent.c forward.c general.c gradient_check.c gram.c initial_weights.c inputs.c
  model.c monitor.c objective.c order.c pool.c scg.c score.c sequences.c split.c stack.c stack_batch.c stack_gradient.c
  thread_budget.c train.c)
rs_kernels(activation.kernel.c arithmetic.kernel.c product.kernel.c stack_loss.kernel.c vector.kernel.c)
rs_bindings(inputs network training)
