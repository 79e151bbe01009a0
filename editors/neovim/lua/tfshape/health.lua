-- `:checkhealth tfshape`
local M = {}

local TIMEOUT_MS = 10000

---@param cmd string[]|function
local function check_binary(cmd)
  if type(cmd) ~= "table" then
    vim.health.info("`cmd` is a function, so the binary is not checked")
  elseif vim.fn.executable(cmd[1]) == 0 then
    vim.health.error(("`%s` was not found"):format(cmd[1]), {
      "Run `cargo install --locked --path .` in the tfshape checkout, and put ~/.cargo/bin on PATH.",
      'Or name the binary: vim.lsp.config("tfshape", { cmd = { "/path/to/tfshape", "serve" } })',
    })
  else
    local result = vim.system({ cmd[1], "--version" }, { text = true }):wait(TIMEOUT_MS)
    if result.code == 0 then
      vim.health.ok(("%s at %s"):format(vim.trim(result.stdout), vim.fn.exepath(cmd[1])))
    else
      vim.health.error(("`%s --version` failed: %s"):format(cmd[1], result.stderr), "Install tfshape again.")
    end
  end
end

local function check_enabled()
  if vim.lsp.is_enabled("tfshape") then
    vim.health.ok("The server is enabled")
  else
    vim.health.warn("The server is not enabled", 'Add vim.lsp.enable("tfshape") to init.lua.')
  end
  for _, other in ipairs({ "terraformls", "tofu_ls" }) do
    if vim.lsp.is_enabled(other) then
      vim.health.warn(other .. " is enabled too, so some things show twice", "Enable only one of them.")
    end
  end
end

---@param client vim.lsp.Client
local function report_schemas(client)
  local reported = {} ---@type table<string, boolean>
  for bufnr in pairs(client.attached_buffers) do
    local module = vim.fs.dirname(vim.api.nvim_buf_get_name(bufnr))
    if not reported[module] then
      reported[module] = true
      vim.health.start("Schemas of " .. vim.fn.fnamemodify(module, ":~"))
      local params = { textDocument = vim.lsp.util.make_text_document_params(bufnr) }
      local response = client:request_sync("tfshape/schemas", params, TIMEOUT_MS, bufnr)
      if not (response and response.result) then
        vim.health.error("The server did not answer", "See " .. vim.lsp.log.get_filename())
        return
      end
      for _, provider in ipairs(response.result.providers) do
        local failure = provider.failure ~= vim.NIL and provider.failure or nil
        local unchecked = failure or provider.trust == "none" or provider.trust == "editorOnly"
        local report = unchecked and vim.health.warn or vim.health.ok
        report(("%s: %s. %s"):format(provider.name, provider.origin, failure or provider.reason))
      end
      local skipped = response.result.unchecked
      if #skipped > 0 then
        vim.health.warn(skipped[1], vim.list_slice(skipped, 2))
      end
    end
  end
end

function M.check()
  vim.health.start("tfshape")
  if vim.fn.has("nvim-0.11.3") == 0 then
    vim.health.error("Neovim 0.11.3 or later is needed")
    return
  end
  check_binary(vim.lsp.config.tfshape.cmd)
  check_enabled()
  for _, client in ipairs(vim.lsp.get_clients({ name = "tfshape" })) do
    report_schemas(client)
  end
end

return M
