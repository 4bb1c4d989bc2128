-- Keeps buffers and their files in step, without ever a prompt.
local M = {}

---@param buf integer
---@return string stamp "" if there is no file.
local function stamp_now(buf)
  local stat = vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf))
  return stat and ("%d.%d %d"):format(stat.mtime.sec, stat.mtime.nsec, stat.size) or ""
end

---A reloaded buffer keeps its LSP version, or goes back to 0, so an edit made for
---the old text would seem to fit the new.
---@param buf integer
local function advance_version(buf)
  local versions, tick = vim.lsp.util.buf_versions, vim.b[buf].changedtick
  versions[buf] = versions[buf] == tick and tick + 1 or tick
end

---Notes how the file was when its buffer was read or written. Neovim knows that
---too, but tells only by prompting.
---@param event vim.api.keyset.create_autocmd.callback_args
function M.observe(event)
  local buf, what = event.buf, event.event
  if what == "BufReadPre" or what == "BufNewFile" or what == "BufWritePost" and M.buffer_of(event.match) == buf then
    vim.b[buf].agentd_stamp = stamp_now(buf)
  elseif what == "BufReadPost" and package.loaded["agentd.client"] then
    advance_version(buf)
  end
end

---Reports whether the file may have text that its buffer has never had.
---@param buf integer
---@return boolean
local function outdated(buf)
  local now = stamp_now(buf)
  return now ~= "" and now ~= vim.b[buf].agentd_stamp
end

---Reloads a buffer if its file has changed and the user's text would not be lost.
---@param buf integer
function M.refresh(buf)
  if not vim.api.nvim_buf_is_loaded(buf) or vim.bo[buf].modified or not outdated(buf) then
    return
  end
  -- :checktime disturbs least, but prompts if the file is new.
  if (vim.b[buf].agentd_stamp or "") ~= "" then
    local answer =
      vim.api.nvim_create_autocmd("FileChangedShell", { buffer = buf, command = "let v:fcs_choice = 'reload'" })
    pcall(vim.api.nvim_command, "silent checktime " .. buf)
    pcall(vim.api.nvim_del_autocmd, answer)
  end
  if outdated(buf) then
    vim.api.nvim_buf_call(buf, function()
      pcall(vim.api.nvim_command, "silent keepalt keepjumps edit")
    end)
    require("agentd.client").attach(buf)
  end
end

---Reloads the buffers of a workspace and of its copies, likewise.
---@param client vim.lsp.Client
function M.refresh_all(client)
  for _, buf in ipairs(vim.tbl_keys(client.attached_buffers)) do
    M.refresh(buf)
  end
  vim.iter(require("agentd.copies").buffers(client.root_dir)):each(M.refresh)
  require("agentd.language.buffers").refresh()
end

---Does what this plugin and the language servers need of the autocommands of a write that ran none.
---@param buf integer
local function announce_write(buf)
  vim.b[buf].agentd_stamp = stamp_now(buf)
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buf, method = "textDocument/didSave" })) do
    client:notify("textDocument/didSave", { textDocument = { uri = vim.uri_from_bufnr(buf) } })
  end
end

---Writes a buffer, unless Neovim would have to ask first.
---@param buf integer
---@param as_it_is boolean? Leaves out the autocommands, which are where formatters run.
---@return string? why_not
function M.save(buf, as_it_is)
  local path = vim.api.nvim_buf_get_name(buf)
  if outdated(buf) then
    return "the file has changed on disk"
  elseif vim.bo[buf].readonly or vim.uv.fs_stat(path) and vim.fn.filewritable(path) == 0 then
    return "it is read-only"
  end
  local why_not
  vim.api.nvim_buf_call(buf, function()
    local command = as_it_is and "silent noautocmd lockmarks update ++p" or "silent lockmarks update ++p"
    local ok, err = pcall(vim.api.nvim_command, command)
    why_not = not ok and tostring(err):gsub("^Vim%(%a+%):", "") or nil
  end)
  if as_it_is and not why_not then
    announce_write(buf)
  end
  return why_not
end

---Returns the loaded buffer of a file.
---@param path string
---@return integer?
function M.buffer_of(path)
  path = vim.fs.normalize(path, { expand_env = false })
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.api.nvim_buf_is_loaded(buf)
      and vim.fs.normalize(vim.api.nvim_buf_get_name(buf), { expand_env = false }) == path
  end)
end

---Returns a buffer's name as the user knows it.
---@param buf integer
---@return string
function M.name(buf)
  return vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ":~:.")
end

return M
