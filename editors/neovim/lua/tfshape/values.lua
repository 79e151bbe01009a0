-- The preview beside the code, and the choice of environment.
local M = {}

local TIMEOUT_MS = 10000
local ALL = "All environments"

--- By the number of a preview's buffer.
---@type table<integer, { client_id: integer, uri: string }>
local previews = {}

---@return vim.lsp.Client?
local function attached_client()
  local client = vim.lsp.get_clients({ bufnr = 0, name = "tfshape" })[1]
  if not client then
    vim.notify("tfshape does not serve this buffer.", vim.log.levels.WARN)
  end
  return client
end

---@param bufnr integer
---@param preview { language: string, text: string }?
local function fill(bufnr, preview)
  local lines = vim.split(preview and preview.text or "This file has no preview.", "\r?\n")
  if lines[#lines] == "" then
    table.remove(lines)
  end
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(bufnr, 0, -1, false)) then
    vim.bo[bufnr].modifiable = true
    vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, lines)
    vim.bo[bufnr].modifiable = false
  end
  -- A file type would also attach that language's servers.
  if preview and vim.bo[bufnr].syntax ~= preview.language then
    vim.bo[bufnr].syntax = preview.language
  end
end

---@param client vim.lsp.Client
---@param bufnr integer
local function update(client, bufnr)
  client:request("tfshape/preview", { textDocument = { uri = previews[bufnr].uri } }, function(failure, preview)
    if not failure and vim.api.nvim_buf_is_loaded(bufnr) then
      fill(bufnr, preview)
    end
  end)
end

---@param client_id integer
function M.refresh(client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  for bufnr, preview in pairs(previews) do
    if not vim.api.nvim_buf_is_loaded(bufnr) then
      previews[bufnr] = nil
    elseif client and (preview.client_id == client_id or not vim.lsp.get_client_by_id(preview.client_id)) then
      update(client, bufnr)
    end
  end
end

function M.open_preview()
  local client, uri = attached_client(), vim.uri_from_bufnr(0)
  if not client then
    return
  end
  for bufnr, preview in pairs(previews) do
    if preview.uri == uri and vim.fn.bufwinid(bufnr) ~= -1 then
      return
    end
  end
  local bufnr = vim.api.nvim_create_buf(false, true)
  vim.bo[bufnr].bufhidden, vim.bo[bufnr].modifiable, vim.bo[bufnr].modeline = "wipe", false, false
  vim.api.nvim_buf_set_name(bufnr, ("tfshape://%d/Preview of %s"):format(bufnr, vim.fn.expand("%:t")))
  previews[bufnr] = { client_id = client.id, uri = uri }
  vim.api.nvim_open_win(bufnr, false, { split = "right" })
  update(client, bufnr)
end

--- Those of the roots that use the current buffer.
---@return string[]
function M.environments()
  local client = vim.lsp.get_clients({ bufnr = 0, name = "tfshape" })[1]
  local params = { textDocument = vim.lsp.util.make_text_document_params(0) }
  local response = client and client:request_sync("tfshape/environments", params, TIMEOUT_MS, 0)
  return response and response.result and response.result.names or {}
end

---@param name string With none, the user is asked.
function M.choose_environment(name)
  local client = attached_client()
  if not client then
    return
  end
  local names = M.environments()
  ---@param chosen string
  local function choose(chosen)
    client.settings = vim.tbl_deep_extend("force", client.settings, { tfshape = { environment = chosen } })
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
  if name == "" then
    vim.ui.select(vim.list_extend({ ALL }, names), { prompt = "Show the values of" }, function(picked, index)
      if picked then
        choose(index == 1 and "" or picked)
      end
    end)
  elseif vim.list_contains(names, name) then
    choose(name)
  else
    local others = #names > 0 and ", only " .. table.concat(names, ", ") or ""
    vim.notify(("This module has no environment %s%s."):format(name, others), vim.log.levels.WARN)
  end
end

return M
