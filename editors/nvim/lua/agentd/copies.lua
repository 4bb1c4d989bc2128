-- The folders of isolated sessions. A file there may be opened to be read, but it is no part of
-- any workspace, though its copy has a .git: no server is started for it, or told of it.
local M = {}

---The workspace that each copy was made of, by the copy's root.
---@type table<string, string>
local workspaces = {}

---@param root string
---@param copy agentd.Copy?
function M.note(root, copy)
  if copy and copy.path then
    workspaces[copy.path] = root
    workspaces[vim.uv.fs_realpath(copy.path) or copy.path] = root -- Neovim may name a buffer so
  end
end

---Returns the workspace in whose copy a buffer's file is, if it is in one.
---@param buf integer
---@return string?
function M.origin(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  for folder, root in pairs(workspaces) do
    if vim.startswith(name, folder .. "/") then
      return root
    end
  end
end

---Reports whether there is a copy with work that the user's files do not have.
---@param copy agentd.Copy?
---@return boolean
function M.is_pending(copy)
  return copy ~= nil and (copy.state == "unapplied" or copy.state == "conflict")
end

---Returns the buffers that hold files of a workspace's copies.
---@param root string
---@return integer[]
function M.buffers(root)
  return vim.tbl_filter(function(buf)
    return M.origin(buf) == root
  end, vim.api.nvim_list_bufs())
end

-- It looks like the user's own file, and what they wrote there would go with the copy.
vim.api.nvim_create_autocmd("BufReadPost", {
  group = vim.api.nvim_create_augroup("agentd.copies", {}),
  callback = function(event)
    if M.origin(event.buf) then
      vim.bo[event.buf].readonly = true
    end
  end,
})

return M
