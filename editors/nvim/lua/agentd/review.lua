-- Marks the agent's changes in buffers, and has the server keep or revert them.
local disk = require("agentd.disk")
local notice = require("agentd.notice")
local server = require("agentd.client")

local text = require("agentd.text")
local window = require("agentd.window")

require("agentd.styled") -- for its highlight groups

local M = {}

---@class agentd.Hunk
---@field id string
---@field range lsp.Range The whole lines that the agent wrote.
---@field removed string What they replaced.

local namespace = vim.api.nvim_create_namespace("agentd.review")
local most_removed_lines = 30

---The files with changes, by path.
---@type table<string, { client: integer, hunks: agentd.Hunk[] }>
local files = {}

---@param buf integer
---@return { client: integer, hunks: agentd.Hunk[] }?
local function file_of(buf)
  return files[vim.fs.normalize(vim.api.nvim_buf_get_name(buf), { expand_env = false })]
end

---@param buf integer
---@return agentd.Hunk[]
local function hunks_of(buf)
  local file = file_of(buf)
  return file and file.hunks or {}
end

---Calls back with the server that has a buffer's changes. In a nested repository, that need not be its own.
---@param buf integer
---@param use fun(client: vim.lsp.Client)
function M.with_server(buf, use)
  local file = file_of(buf)
  local client = file and vim.lsp.get_client_by_id(file.client)
  if client and client.attached_buffers[buf] then
    use(client)
  else
    server.with(buf, use)
  end
end

---@param buf integer
---@return boolean
function M.has_changes(buf)
  return hunks_of(buf)[1] ~= nil
end

---Returns the first and the last line of a hunk, from 1. A deletion is on the line after it.
---@param hunk agentd.Hunk
---@param count number How many lines the file has.
---@return integer, integer
local function lines_of(hunk, count)
  local first, finish = math.min(hunk.range.start.line + 1, count), hunk.range["end"]
  return first, math.min(math.max(first, finish.line + (finish.character > 0 and 1 or 0)), count)
end

---@param hunk agentd.Hunk
---@return agentd.Line[]
local function removed_lines(hunk)
  local lines = vim.split(text.visible(hunk.removed):gsub("\n$", ""), "\n", { plain = true })
  if #lines > most_removed_lines then
    lines = vim.list_slice(lines, 1, most_removed_lines - 1)
    table.insert(lines, "… and more. :Agentd diff shows them all")
  end
  return vim.tbl_map(function(line)
    return { { line .. (" "):rep(vim.o.columns), "AgentdHunkRemoved" } }
  end, lines)
end

---Neovim shows virtual lines above a buffer's first only if the window is scrolled to them.
---@param buf integer
---@param count integer
local function reveal_top(buf, count)
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    vim.api.nvim_win_call(win, function()
      if vim.fn.line("w0") == 1 and vim.fn.winline() + count <= vim.fn.winheight(0) then
        vim.fn.winrestview({ topfill = count })
      end
    end)
  end
end

---@param buf integer
function M.draw(buf)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  if vim.iter(vim.fn.win_findbuf(buf)):any(function(win)
    return vim.wo[win].diff
  end) then
    return -- Neovim's diff view shows the same, and virtual lines would put its sides out of step
  end
  local count, hunks = vim.api.nvim_buf_line_count(buf), hunks_of(buf)
  for i, hunk in ipairs(hunks) do
    local first, last = lines_of(hunk, count)
    local adds = not vim.deep_equal(hunk.range.start, hunk.range["end"])
    vim.api.nvim_buf_set_extmark(buf, namespace, first - 1, 0, {
      end_row = last - 1,
      sign_text = adds and "▎" or "-",
      sign_hl_group = adds and "AgentdAdded" or "AgentdRemoved",
      virt_lines = hunk.removed ~= "" and removed_lines(hunk) or nil,
      virt_lines_above = hunk.range.start.line < count,
      virt_text = i == 1 and { { ":Agentd keep, revert ", "AgentdFaint" } } or nil,
      virt_text_pos = "eol_right_align",
      hl_mode = "combine",
      priority = 7, -- a diagnostic's sign wins
    })
    if adds then
      local colour = { end_row = last, hl_group = "AgentdHunkAdded", hl_eol = true, priority = 1, strict = false }
      vim.api.nvim_buf_set_extmark(buf, namespace, first - 1, 0, colour)
    end
    if hunk.range.start.line == 0 and hunk.removed ~= "" then
      reveal_top(buf, #removed_lines(hunk))
    end
  end
end

---Takes the server's word for a file's hunks.
---@param client integer
---@param uri string
---@param hunks agentd.Hunk[]
function M.set(client, uri, hunks)
  local path = vim.fs.normalize(vim.uri_to_fname(uri), { expand_env = false })
  files[path] = hunks[1] and { client = client, hunks = hunks } or nil
  local buf = disk.buffer_of(path)
  if buf then
    disk.refresh(buf) -- a revert may have brought back its file
    M.draw(buf)
    require("agentd.diff").update(buf)
  end
  require("agentd.panel").update()
  local data = { path = path, hunks = #hunks }
  vim.api.nvim_exec_autocmds("User", { pattern = "AgentdReview", data = data, modeline = false })
end

---@param client integer
function M.server_gone(client)
  for path, file in pairs(files) do
    if file.client == client and vim.v.exiting == vim.NIL then
      M.set(client, vim.uri_from_fname(path), {})
    end
  end
end

---Returns how much is left to review, in words, if anything is.
---@return string?
function M.summary()
  local count = 0
  for _, file in pairs(files) do
    count = count + #file.hunks
  end
  return count > 0 and text.count(count, "change") .. " to review" or nil
end

---@return string[]
function M.scopes()
  return { "file", "all" }
end

---Returns the command that keeps or reverts: the hunk under the cursor, those in a range, or more.
---@param name string
---@return fun(call: agentd.Call)
function M.settle(name)
  return function(call)
    local argument, hunks = { uri = vim.uri_from_bufnr(call.buf) }, hunks_of(call.buf)
    if call.prompt and not vim.list_contains(M.scopes(), call.prompt) then
      return notice.warn(("%q is neither file nor all"):format(call.prompt))
    elseif call.prompt == "all" and not M.summary() or call.prompt ~= "all" and not hunks[1] then
      return notice.info(
        M.summary() and "this buffer has no change to review. :Agentd next goes to one" or "there is nothing to review"
      )
    elseif call.prompt == "all" then
      argument = {}
    elseif not call.prompt and not call.span then
      local line, count = call.cursor[1] + 1, vim.api.nvim_buf_line_count(call.buf)
      local hunk = vim.iter(hunks):find(function(candidate)
        local first, last = lines_of(candidate, count)
        return first <= line and line <= last
      end)
      if not hunk then
        return notice.info("there is no change under the cursor. :Agentd next goes to one")
      end
      argument.hunk = hunk.id
    end
    M.with_server(call.buf, function(client)
      argument.range = not call.prompt and call.span and require("agentd.selection").range(client, call.buf, call.span)
        or nil
      server.execute(client, name, argument)
    end)
  end
end

---Returns every hunk as an entry of the quickfix list, in the order of paths and lines.
---@return vim.quickfix.entry[]
local function entries()
  local all = {}
  for path, file in vim.spairs(files) do
    local buf = disk.buffer_of(path)
    for _, hunk in ipairs(file.hunks) do
      local added = hunk.range["end"].line - hunk.range.start.line + (hunk.range["end"].character > 0 and 1 or 0)
      local removed = select(2, hunk.removed:gsub("[^\n]$", "\n"):gsub("\n", ""))
      local line = lines_of(hunk, buf and vim.api.nvim_buf_line_count(buf) or math.huge)
      table.insert(all, { filename = path, lnum = line, text = ("+%d -%d"):format(added, removed) })
    end
  end
  return all
end

---Returns the command that goes to the next hunk, or the one before, in any file.
---@param direction 1|-1
---@return fun()
function M.step(direction)
  return function()
    local all, win = entries(), window.code()
    if not all[1] then
      return notice.info("there is nothing to review")
    end
    local here = win
        and vim.fs.normalize(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(win)), { expand_env = false })
      or ""
    local line, first = win and vim.fn.line(".", win) or 0, direction == 1 and 1 or #all
    local place = first
    for i = first, #all + 1 - first, direction do
      local entry = all[i]
      local order = entry.filename == here and entry.lnum - line or entry.filename > here and 1 or -1
      if order * direction > 0 then
        place = i
        break
      end
    end
    window.jump(all[place].filename, all[place].lnum)
    if vim.o.cmdheight > 0 then -- like the count of a search, it is not worth a notification
      vim.api.nvim_echo({ { ("change %d of %d"):format(place, #all) } }, false, {})
    end
  end
end

---Fills the quickfix list with the hunks. The server first recalls those of a session that
---ran in the terminal or before a restart: the given one, or the newest if there is nothing else.
---@param client vim.lsp.Client
---@param session string?
function M.list(client, session)
  server.execute(client, "agentd.review", { session = session or not M.summary() and "last" or nil }, function(review)
    for _, file in ipairs(review.files) do
      M.set(client.id, file.uri, file.hunks)
    end
    local all = entries()
    if not all[1] then
      return notice.info("there is nothing to review")
    end
    vim.fn.setqflist({}, " ", { title = "agentd: changes to review", items = all })
    vim.cmd("botright copen " .. math.min(#all, 10))
  end)
end

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWinEnter" }, {
  group = vim.api.nvim_create_augroup("agentd.review", {}),
  callback = vim.schedule_wrap(function(event)
    if vim.api.nvim_buf_is_loaded(event.buf) then
      M.draw(event.buf)
    end
  end),
})

return M
