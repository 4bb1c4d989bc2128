-- Shows files to the user's other language servers. One that is not open gets a hidden,
-- unlisted buffer until the runs have ended. agentd is not attached to that, so it goes on
-- writing the file on disk.
local disk = require("agentd.disk")

local M = {}

---@param buf integer
---@return boolean
local function is_borrowed(buf)
  return vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].agentd_borrowed == true
end

---@param buf integer
local function give_back(buf)
  vim.b[buf].agentd_borrowed = nil
  if vim.bo[buf].modified or #vim.fn.win_findbuf(buf) > 0 then
    require("agentd.client").attach(buf)
  else
    pcall(vim.api.nvim_buf_delete, buf, { unload = true }) -- no more, since a quickfix list or a mark may name it
  end
end

---Unloads the buffers that the user has not taken over.
function M.release()
  vim.iter(vim.api.nvim_list_bufs()):filter(is_borrowed):each(give_back)
end

---Has the hidden buffers follow their files.
function M.refresh()
  for buf in vim.iter(vim.api.nvim_list_bufs()):filter(is_borrowed) do
    if vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf)) then
      disk.refresh(buf)
    else
      give_back(buf)
    end
  end
end

---Reports whether a language server is running, or would start, for a type of file.
---@param filetype string?
---@return boolean
function M.served(filetype)
  local configs = vim.tbl_filter(function(config)
    return type(config.cmd) == "function" or type(config.cmd) == "table" and vim.fn.executable(config.cmd[1]) == 1
  end, vim.lsp.get_configs({ enabled = true }))
  for _, client in ipairs(vim.lsp.get_clients({ _uninitialized = true })) do
    table.insert(configs, client.config)
  end
  return vim.iter(configs):any(function(config)
    return vim.list_contains(config.filetypes or {}, filetype)
  end)
end

---@param buf integer
---@return vim.lsp.Client[]
function M.clients(buf)
  return vim.tbl_filter(function(client)
    return client.name ~= "agentd"
  end, vim.lsp.get_clients({ bufnr = buf }))
end

---Tells the other servers that a file has changed on disk. On Linux, Neovim watches no files for them.
---@param uri string
function M.announce(uri)
  local kinds = vim.lsp.protocol.FileChangeType
  local change = { uri = uri, type = vim.uv.fs_stat(vim.uri_to_fname(uri)) and kinds.Changed or kinds.Deleted }
  for _, client in ipairs(vim.lsp.get_clients()) do
    if client.name ~= "agentd" then
      client:notify("workspace/didChangeWatchedFiles", { changes = { change } })
    end
  end
end

---Returns an up-to-date buffer for a file, unless no other language server could care for it.
---@param uri string
---@return integer?
function M.of(uri)
  M.refresh()
  local path = vim.uri_to_fname(uri)
  local buf = disk.buffer_of(path)
  if buf then
    disk.refresh(buf)
    return (M.clients(buf)[1] or M.served(vim.bo[buf].filetype)) and buf or nil
  elseif vim.fn.filereadable(path) == 0 then
    return nil
  end
  buf = vim.fn.bufadd(path)
  if not M.served((vim.filetype.match({ filename = path, buf = buf }))) then
    return nil
  end
  vim.b[buf].agentd_borrowed = true
  pcall(vim.api.nvim_command, ("silent call bufload(%d)"):format(buf)) -- it complains of a swap file, and loads all the same
  vim.api.nvim_create_autocmd("BufEnter", {
    buffer = buf,
    callback = function()
      if vim.fn.win_gettype() ~= "autocmd" then
        vim.b[buf].agentd_borrowed = nil
        require("agentd.client").attach(buf)
        return true
      end
    end,
  })
  return buf
end

---Waits in a request's coroutine, while Neovim goes on. It reports whether the condition came to hold.
---@param milliseconds integer
---@param holds fun(): any
---@return boolean
function M.await(milliseconds, holds)
  local thread, deadline = coroutine.running(), vim.uv.now() + milliseconds
  while not holds() do
    if vim.uv.now() >= deadline then
      return false
    end
    vim.defer_fn(function()
      coroutine.resume(thread)
    end, 20)
    coroutine.yield()
  end
  return true
end

return M
