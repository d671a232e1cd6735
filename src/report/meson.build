sd3_report_static_dep = declare_dependency()
