# `jupyter-book build .` builds the English edition from this file; `statlib build` builds both.
title: Statistical Modelling
author: The statlib authors
execute:
  execute_notebooks: "off"  # outputs are stored, and nbval holds them to the code
  stderr_output: warn
html:
  use_multitoc_numbering: false
latex:
  use_jupyterbook_latex: false
exclude_patterns: [".*", _build, dist, docs, my-work, node_modules, statlib, statlib_tools, tests]
sphinx:
  config:
    extensions: [myst_nb, jupyter_book, sphinxcontrib.bibtex, statlib_tools.publish.extension]
    html_theme: statlib
    html_theme_options: {}
    html_copy_source: false
    html_domain_indices: false
    html_scaled_image_link: false
    html_use_index: false
    html_permalinks_icon: "#"
    html_secnumber_suffix: " "
    myst_enable_extensions: [colon_fence, deflist, dollarmath, linkify]
    myst_linkify_fuzzy_links: false
    nb_merge_streams: true
    nb_render_markdown_format: myst
    default_role: literal  # for `backticks` in docstrings
    add_module_names: false
    autodoc_typehints: none  # the docstrings put them into words
    autodoc_member_order: groupwise
    autodoc_default_options: {members: true, undoc-members: true, inherited-members: true}
    bibtex_reference_style: author_year
    bibtex_default_style: plain
