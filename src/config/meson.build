core_sources += files(
  'ceilings.c', 'detector_settings.c', 'dialect.c', 'guard_config.c', 'order.c', 'plan.c',
  'ranges.c', 'resolve.c', 'span_config.c',
  'dialects/llama_cpp.c', 'dialects/mlx.c', 'dialects/native.c', 'dialects/openai.c',
  'dialects/transformers.c', 'dialects/vllm.c',
  'requests/other_keys.c', 'requests/read.c', 'requests/tree.c', 'requests/values.c')
