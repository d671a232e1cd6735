writing_sources = files(
  'dot_text.c',
  'glyphs.c',
  'json_writer.c',
  'page.c',
  'phrases.c',
  'place.c',
  'quote.c',
  'sources.c',
)
