local M = {}

--- A file's own folder and so many above it are searched for a module that names it.
local FOLDERS_ABOVE = 3

---@param path string
---@return boolean
local function is_named_by_module(path)
  local name = vim.fs.basename(path)
  for folder in vim.iter(vim.fs.parents(path)):take(1 + FOLDERS_ABOVE) do
    for entry, kind in vim.fs.dir(folder) do
      local is_code = kind == "file" and (vim.endswith(entry, ".tf") or vim.endswith(entry, ".tofu"))
      local file = is_code and io.open(vim.fs.joinpath(folder, entry))
      if file then
        local text = file:read("*a")
        file:close()
        if text:find("templatefile", 1, true) and text:find(name .. '"', 1, true) then
          return true
        end
      end
    end
  end
  return false
end

--- Starts the server if a buffer is likely a template, so that it can be asked.
---@param bufnr integer
function M.start_for(bufnr)
  local config = vim.lsp.config.tfshape
  if vim.bo[bufnr].buftype == "" and is_named_by_module(vim.api.nvim_buf_get_name(bufnr)) then
    local rooted = vim.deepcopy(config)
    rooted.root_dir = vim.fs.root(bufnr, config.root_markers)
    vim.lsp.start(rooted, { attach = false, silent = true })
  end
end

---@param client vim.lsp.Client
---@param bufnr integer
local function attach_if_template(client, bufnr)
  local name = vim.api.nvim_buf_get_name(bufnr)
  local is_in_project = client.root_dir == nil or vim.fs.relpath(client.root_dir, name) ~= nil
  if name == "" or vim.bo[bufnr].buftype ~= "" or client.attached_buffers[bufnr] or not is_in_project then
    return
  end
  client:request("tfshape/isTemplate", { uri = vim.uri_from_bufnr(bufnr) }, function(_, is_template)
    if is_template and vim.api.nvim_buf_is_loaded(bufnr) then
      vim.lsp.buf_attach_client(bufnr, client.id)
    end
  end, bufnr)
end

--- Attaches to each file that `templatefile` reads under a name that does not tell. It keeps its file type.
---@param client vim.lsp.Client
function M.follow(client)
  vim.api.nvim_create_autocmd({ "BufEnter", "FileType" }, {
    callback = function(event)
      if client:is_stopped() then
        return true
      end
      attach_if_template(client, event.buf)
    end,
  })
  for _, buffer in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    attach_if_template(client, buffer.bufnr)
  end
end

return M
