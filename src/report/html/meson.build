# The page's files become two C strings. Meson configures again when one that it has read changes.
page_parts = {
  '/* STYLE */': ['theme.css', 'layout.css', 'pictures.css'],
  # They share one scope. What a script does as it loads may use only those before it.
  '/* SCRIPT */': [
    'dom.js',
    'data.js',
    'words.js',
    'table.js',
    'summary.js',
    'call_tree.js',
    'icicle.js',
    'loop_table.js',
    'source.js',
    'graph.js',
    'dependence_table.js',
    'vectors.js',
    'loop_view.js',
    'main.js',
  ],
}
page_text = import('fs').read('page/page.html')
foreach marker, names : page_parts
  texts = []
  foreach name : names
    texts += import('fs').read('page' / name)
  endforeach
  page_text = page_text.replace(marker, '\n'.join(texts))
endforeach
# A question mark could start a trigraph.
foreach plain, escaped : {'\\': '\\\\', '"': '\\"', '?': '\\?', '\r': '', '\n': '\\n"\n"'}
  page_text = page_text.replace(plain, escaped)
endforeach
page_halves = page_text.split('<!-- DATA -->')

report_sources += files('detail.c', 'html.c', 'nest.c', 'overview.c', 'tree.c', 'writer.c')
report_sources += configure_file(
  input: 'page_text.c.in',
  output: 'page_text.c',
  configuration: {'BEFORE_DATA': page_halves[0], 'AFTER_DATA': page_halves[1]},
)
