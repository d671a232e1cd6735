library_sources += files(
  'affine/affine.c',
  'affine/gatherer.c',
  'affine/grid.c',
  'affine/member.c',
  'affine/rehearsal.c',
  'affine/tiles.c',
  'affine/triangle.c',
  'detector.c',
  'effect.c',
  'engine.c',
  'interval_tree.c',
  'pairwise/pairwise.c',
  'pairwise/pairwise_cell.c',
  'pairwise/pairwise_table.c',
  'points/placement.c',
  'points/points.c',
  'points/pool.c',
  'points/shard.c',
  'points/slab.c',
  'points/table.c',
  'points/timeline.c',
  'points/work.c',
  'records.c',
  'router.c',
  'runs/cut.c',
  'runs/fit.c',
  'runs/gcd.c',
  'runs/merge.c',
  'runs/nest.c',
  'runs/readers.c',
  'runs/runs.c',
  'runs/settle.c',
  'segment.c',
  'stride.c',
)

# The shards' loop again, for processors that count bits quickly. It is chosen at run time.
library_objects = []
if host_machine.cpu_family() == 'x86_64'
  library_objects += static_library(
    'sd3-bit-instructions',
    'points/work.c',
    c_args: [strict_warnings, '-mpopcnt', '-mbmi', '-mbmi2', '-DWORK=sd3i_work_with_bit_instructions'],
    include_directories: [public_include, private_include],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endif
