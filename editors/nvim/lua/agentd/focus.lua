-- Tells the servers whether the user is looking, so that they call the user back only when not.
local M = {}

---A terminal reports only changes, and Neovim has just been started in it.
local focused = true

---@param client vim.lsp.Client
function M.tell(client)
  local params = { command = "agentd.focus", arguments = { { focused = focused } } }
  client:request("workspace/executeCommand", params, function() end) -- nobody asked, so a failure is no news
end

---@param has_focus boolean
function M.set(has_focus)
  focused = has_focus
  if package.loaded["agentd.client"] then
    vim.iter(vim.lsp.get_clients({ name = "agentd" })):each(M.tell)
  end
end

return M
