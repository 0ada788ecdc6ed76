"""Command-line build settings."""

SettingInfo = provider("A build setting's value.", fields = ["value"])

def _setting_impl(ctx):
    return [SettingInfo(value = ctx.build_setting_value)]

bool_flag = rule(implementation = _setting_impl, build_setting = config.bool(flag = True))
string_list_flag = rule(implementation = _setting_impl, build_setting = config.string_list(flag = True))
