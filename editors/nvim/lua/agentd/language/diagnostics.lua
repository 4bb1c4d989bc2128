-- Answers agentd/diagnostics with the errors that other servers and linters have found.
local buffers = require("agentd.language.buffers")
local selection = require("agentd.selection")

local M = {}

local most, settle_milliseconds = 500, 200

---The buffers whose diagnostics have been set since the server last asked without a wait.
---@type table<integer, true>
local changed = {}
local last_change = 0

local noticing = true

---Calls a function whose changes to diagnostics say nothing of the code: the event does not tell whose they are.
---@generic T
---@param change fun(...): T
---@return T
function M.unnoticed(change, ...)
  noticing = false
  local done, result = pcall(change, ...)
  noticing = true
  if not done then
    error(result, 0)
  end
  return result
end

vim.api.nvim_create_autocmd("DiagnosticChanged", {
  group = vim.api.nvim_create_augroup("agentd.diagnostics", {}),
  callback = function(event)
    if noticing then
      changed[event.buf], last_change = true, vim.uv.now()
    end
  end,
})

---@param uri string
---@param milliseconds integer
local function settle(uri, milliseconds)
  local buf = M.unnoticed(buffers.of, uri) -- a reload clears diagnostics
  if not buf then
    return
  end
  local asked = {}
  buffers.await(milliseconds, function()
    if not vim.api.nvim_buf_is_loaded(buf) then
      return true
    end
    -- Neovim pulls diagnostics only for buffers in a window. A request of our own would put
    -- them in another namespace than its later ones, where they would go stale.
    for _, client in ipairs(buffers.clients(buf)) do
      if not asked[client.id] and client:supports_method("textDocument/diagnostic", buf) then
        asked[client.id] = true
        pcall(vim.lsp.diagnostic._refresh, buf, client.id)
      end
    end
    return changed[buf] and vim.uv.now() - last_change >= settle_milliseconds
  end)
end

---@param client vim.lsp.Client
---@param params { uri: string, wait: integer }
---@return { uri: string, range: lsp.Range, message: string, source?: string }[]
function M.answer(client, params)
  if params.wait > 0 then
    settle(params.uri, params.wait)
  else
    changed = {}
  end
  local errors = vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR })
  local own, others = {}, {}
  for _, d in ipairs(errors) do
    local uri = vim.api.nvim_buf_is_valid(d.bufnr) and vim.uri_from_bufnr(d.bufnr)
    local list = uri == params.uri and own or others -- the file's own are the last to be cut
    local is_opinion = d.source == require("agentd.findings").source -- the model's own, and no compiler's
    if uri and #list < most and not is_opinion then
      table.insert(list, { uri = uri, range = selection.range_of(client, d), message = d.message, source = d.source })
    end
  end
  return vim.list_slice(vim.list_extend(own, others), 1, most)
end

return M
