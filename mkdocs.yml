site_name: hustings
site_description: Opinion polls in, an honest election forecast out, in seconds.
use_directory_urls: false # so that the site also opens from a folder

theme:
  name: material
  font: false # no request to a third party
  features: [navigation.sections, navigation.footer, content.code.copy]

hooks: [scripts/site_pages.py]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_options: { returns_multiple_items: false, returns_named_value: false }
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
            show_symbol_type_heading: true

nav:
  - Home: index.md
  - Forecasting: [forecasts.md, own-race.md, parliaments.md, average.md, what-if.md, explain.md, publishing.md]
  - Judging: [backtest.md, pollsters.md, accuracy.md, scales.md, benchmarks.md]
  - The textbook methods: [inference.md, tutorial-polls.md, regression.md, tutorial-regression.md]
  - Reference: [polls.md, elections.md, builtin.md, data.md, model.md, parameters.md, glossary.md]
  - API:
      - Overview: api.md
      - api/forecasts.md
      - api/inputs.md
      - api/evaluate.md
      - api/data.md
      - api/charts.md
      - api/inference.md
      - api/regression.md
      - api/model.md
  - The project: [CHANGELOG.md, contributing.md]
