vim.api.nvim_create_user_command("TfshapePreview", function()
  require("tfshape.values").open_preview()
end, { desc = "Open the preview beside this file" })

vim.api.nvim_create_user_command("TfshapeEnvironment", function(command)
  require("tfshape.values").choose_environment(command.args)
end, {
  desc = "Choose the environment whose values are shown",
  nargs = "?",
  complete = function(typed)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, typed)
    end, require("tfshape.values").environments())
  end,
})
