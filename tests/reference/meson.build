reference_sources = files('candidates.c', 'filters.c', 'order.c', 'penalties.c', 'reshaping.c')
