vim.api.nvim_create_autocmd("BufReadPost", {
  group = vim.api.nvim_create_augroup("tfshape.templates", {}),
  callback = function(event)
    -- Whoever enables the server has loaded the client.
    if package.loaded["vim.lsp"] and vim.lsp.is_enabled("tfshape") then
      require("tfshape.templates").start_for(event.buf)
    end
  end,
})
