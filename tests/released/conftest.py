collect_ignore_glob = ["format-*"]  # stored notebooks are data, not tests for nbval
