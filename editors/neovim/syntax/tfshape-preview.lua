for group, pattern in pairs({
  Title = [[/^\(Preview of .*\|Outputs:\|Not expanded:\)$/]],
  Comment = [[/^  # .*\|(\(known after apply\|not known offline\|sensitive value\))/]],
  Added = [[/^ \++/]],
  Changed = [[/^ \+?.*/]],
  String = [[/"\(\\.\|[^"\\]\)*"/]],
}) do
  vim.cmd.syntax("match", "tfshape" .. group, pattern)
  vim.api.nvim_set_hl(0, "tfshape" .. group, { link = group, default = true })
end
