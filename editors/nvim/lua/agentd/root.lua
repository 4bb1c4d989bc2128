-- Which folder is a buffer's workspace.
local copies = require("agentd.copies")

local M = {}

---Reports whether a buffer holds an ordinary file of the user's, which need not exist yet.
---@param buf integer
---@return boolean
function M.has_file(buf)
  if not vim.api.nvim_buf_is_loaded(buf) or vim.bo[buf].buftype ~= "" or copies.origin(buf) then
    return false
  end
  local name = vim.api.nvim_buf_get_name(buf)
  return name ~= "" and not name:find("^%a[%w+.-]*://") and vim.fn.isdirectory(name) == 0
end

---@param buf integer One of which `has_file` is false.
---@return string
function M.why_no_file(buf)
  if copies.origin(buf) then
    return "this file is in a session's copy of the workspace. Name it in your message, or open your own"
  end
  return "this buffer has no file. Save it first (:write NAME)"
end

---The agent may read and change its whole workspace, so that is never the home
---folder or one above it, even where dotfiles are kept in git.
---@param dir string
---@return boolean
local function too_wide(dir)
  local home = vim.uv.os_homedir() or "/"
  dir = vim.uv.fs_realpath(dir) or dir
  return vim.fs.dirname(dir) == dir or vim.fs.relpath(dir, vim.uv.fs_realpath(home) or home) ~= nil
end

---@param buf integer
---@return string? root
---@return string? why_not
function M.of(buf)
  if vim.b[buf].agentd_root then -- one of the plugin's own windows
    return vim.b[buf].agentd_root
  elseif copies.origin(buf) then
    return copies.origin(buf)
  end
  local cwd = vim.fn.getcwd()
  local marked = vim.fs.root(M.has_file(buf) and buf or cwd, { { ".git", ".agentd.toml" } })
  if marked and not too_wide(marked) then
    return marked
  elseif not too_wide(cwd) then
    return cwd
  end
  return nil, ("%s is too wide to be the workspace. Open a file in a project, or :cd into one"):format(cwd)
end

return M
