-- A file of a submodule or a nested repository has a server of its own. The server of the
-- workspace around it may edit the file too, so it must see the buffer: there it is a guest.
local M = {}

---The guests of each server.
---@type table<vim.lsp.Client, table<integer, true>>
local guests = setmetatable({}, { __mode = "k" })

---@param client vim.lsp.Client
---@param buf integer?
---@return boolean
function M.is_guest(client, buf)
  return guests[client] ~= nil and guests[client][buf == 0 and vim.api.nvim_get_current_buf() or buf] ~= nil
end

---Leaves a guest's code actions to its own server, or each would be offered twice.
---@param client vim.lsp.Client
local function host(client)
  guests[client] = {}
  local supports = client.supports_method
  ---@diagnostic disable-next-line: duplicate-set-field
  client.supports_method = function(self, method, buf)
    return not (method == "textDocument/codeAction" and M.is_guest(self, buf)) and supports(self, method, buf)
  end
end

---Attaches a buffer that has its own server to every other whose workspace holds its file.
---@param buf integer
function M.share(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  for _, client in ipairs(vim.lsp.get_clients({ name = "agentd" })) do
    local holds = client.root_dir and vim.fs.relpath(client.root_dir, name)
    if holds and not client.attached_buffers[buf] and not client:is_stopped() then
      if not guests[client] then
        host(client)
      end
      guests[client][buf] = true
      vim.lsp.buf_attach_client(buf, client.id)
    end
  end
end

---@param buf integer
function M.forget(buf)
  for _, hosted in pairs(guests) do
    hosted[buf] = nil
  end
end

return M
