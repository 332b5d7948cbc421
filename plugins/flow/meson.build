modules += {
  'name': 'flow',
  'sources': files(
    'active.c',
    'axes.c',
    'batch.c',
    'batch_regions.c',
    'groups.c',
    'hoist.c',
    'loops.c',
    'map.c',
    'outline.c',
    'plugin.c',
    'slices.c',
    'slicing.c',
    'work.c',
  ),
  'c_args': ['-DFLOW_VERSION="@0@"'.format(meson.project_version())],
}
