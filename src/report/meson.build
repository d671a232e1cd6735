libmd = dependency('libmd')

report_sources = files(
  '../base/account.c',
  '../base/array.c',
  '../base/loop_tree.c',
  'callers.c',
  'conflicts.c',
  'diagnosis.c',
  'evidence.c',
  'explanation.c',
  'footprints.c',
  'json.c',
  'json_calls.c',
  'json_locality.c',
  'json_nests.c',
  'json_writer.c',
  'locality.c',
  'nests.c',
  'page.c',
  'paths.c',
  'phrases.c',
  'place.c',
  'pragmas.c',
  'quote.c',
  'ranking.c',
  'reasons.c',
  'remarks.c',
  'report.c',
  'sources.c',
  'rules.c',
  'sections.c',
  'survey.c',
  'survey_report.c',
  'task_groups.c',
  'tasks.c',
  'text.c',
  'witnesses.c',
)
subdir('html')

libsd3_report = shared_library(
  'sd3-report',
  report_sources,
  c_args: strict_warnings,
  include_directories: private_include,
  dependencies: [sd3_dep, json_c, libmd],
  gnu_symbol_visibility: 'hidden',
  version: abi_version,
  install_rpath: '$ORIGIN',
  install: true,
)
libsd3_report_internal = static_library(
  'sd3-report-internal',
  objects: libsd3_report.extract_all_objects(recursive: false),
)

sd3_report_dep = declare_dependency(link_with: libsd3_report, dependencies: sd3_dep)
sd3_report_static_dep = declare_dependency(
  link_with: libsd3_report_internal,
  dependencies: [sd3_static_dep, json_c, libmd],
)
