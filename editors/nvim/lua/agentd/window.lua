-- What the plugin's windows share, and the way from them to the code.
local M = {}

---Makes a buffer that is no file, and whose modelines mean nothing.
---@param name string
---@param bufhidden "wipe"|"hide"
---@return integer buf
function M.scratch(name, bufhidden)
  local old = vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.api.nvim_buf_get_name(buf) == "agentd://" .. name
  end)
  if old then -- unloaded by the user, or restored by :mksession
    vim.api.nvim_buf_delete(old, { force = true })
  end
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, "agentd://" .. name)
  vim.bo[buf].bufhidden, vim.bo[buf].modeline = bufhidden, false
  return buf
end

---Replaces the lines of a buffer that the user cannot change, from a row on. Those at the start
---that are the same stay, and so do the user's marks on them.
---@param buf integer
---@param row integer
---@param lines string[]
---@return boolean changed
function M.fill(buf, row, lines)
  local old, same = vim.api.nvim_buf_get_lines(buf, row, -1, false), 0
  while same < #lines and lines[same + 1] == old[same + 1] do
    same = same + 1
  end
  if same == #lines and same == #old then
    return false
  end
  vim.bo[buf].modifiable, vim.bo[buf].undolevels = true, -1
  vim.api.nvim_buf_set_lines(buf, row + same, -1, false, vim.list_slice(lines, same + 1))
  vim.bo[buf].modifiable = false
  return true
end

---@param win integer
---@param options table<string, any>
function M.set(win, options)
  for option, value in pairs(options) do
    vim.api.nvim_set_option_value(option, value, { win = win, scope = "local" })
  end
end

---Returns a window of this tab page that shows a buffer.
---@param buf integer?
---@return integer?
function M.of(buf)
  local win = buf and vim.api.nvim_buf_is_loaded(buf) and vim.fn.bufwinid(buf) or -1
  return win ~= -1 and win or nil
end

---Returns how many cells a window has for text.
---@param win integer
---@return integer
function M.width(win)
  return vim.api.nvim_win_get_width(win) - vim.fn.getwininfo(win)[1].textoff
end

---Returns the window in which the user last had code.
---@return integer?
function M.code()
  local wins = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  return vim.iter(vim.list_extend(wins, vim.api.nvim_tabpage_list_wins(0))):find(function(win)
    return win ~= 0 and vim.fn.win_gettype(win) == "" and vim.bo[vim.api.nvim_win_get_buf(win)].buftype == ""
  end)
end

---Takes the user to a line of a file.
---@param path string
---@param line integer From 1.
function M.jump(path, line)
  local buf = vim.fn.bufadd(path)
  local win = M.of(buf) or M.code()
  if win then
    vim.api.nvim_set_current_win(win)
    vim.cmd("normal! m'")
  else
    vim.cmd("topleft vnew")
  end
  vim.bo[buf].buflisted = true
  vim.cmd("hide buffer " .. buf)
  vim.api.nvim_win_set_cursor(0, { math.max(math.min(line, vim.api.nvim_buf_line_count(buf)), 1), 0 })
  vim.cmd("normal! zv^")
end

return M
