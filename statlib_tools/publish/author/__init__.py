"""The author's tools: edit a notebook as text, store its outputs, check its prose."""
