local json_forms = { tf = true, tofu = true, tfvars = true, tftest = true, tofutest = true }

---@param bufnr integer
---@return boolean
local function is_served(bufnr)
  local name = vim.api.nvim_buf_get_name(bufnr)
  return vim.bo[bufnr].filetype ~= "json" or json_forms[name:match("%.(%a+)%.json$")] == true
end

---@type vim.lsp.Config
return {
  cmd = { "tfshape", "serve" },
  filetypes = { "terraform", "terraform-vars", "terraform-template", "opentofu", "opentofu-vars", "hcl", "json" },
  -- The repository comes before the module, so that a rename reaches the module's callers.
  root_markers = { ".git", "tfshape.toml", { ".terraform.lock.hcl", ".terraform" } },
  -- The JSON forms keep the `json` file type for its highlighting, so other JSON files are turned away here.
  root_dir = function(bufnr, on_dir)
    if is_served(bufnr) then
      on_dir(vim.fs.root(bufnr, vim.lsp.config.tfshape.root_markers))
    end
  end,
  capabilities = { experimental = { tfshapeValues = true } },
  handlers = {
    ["tfshape/valuesChanged"] = function(_, _, context)
      require("tfshape.values").refresh(context.client_id)
    end,
  },
  on_init = function(client)
    require("tfshape.templates").follow(client)
  end,
  commands = {
    -- What the reference lens runs.
    ["tfshape.showReferences"] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      local items = vim.lsp.util.locations_to_items(command.arguments[3], client.offset_encoding)
      vim.fn.setqflist({}, " ", { title = "References", items = items })
      vim.cmd.copen()
    end,
  },
}
