-- Shows the open question, and takes its answer when the user is ready. It is shown under
-- the code that it is about, or else in a split if it cannot all be seen there.
local card = require("agentd.card")
local notice = require("agentd.notice")
local page = require("agentd.page")
local panel = require("agentd.panel")
local runs = require("agentd.runs")
local server = require("agentd.client")
local text = require("agentd.text")
local window = require("agentd.window")

local M = {}

---@class agentd.Asking
---@field run agentd.View
---@field question agentd.Question
---@field buf? integer Where its card is.
---@field mark? integer
---@field whole? boolean The card leaves nothing out.
---@field presented? boolean The user has been shown all of it.
---@field keys [integer, string][] The buffers and keys that are mapped for it.

local namespace = vim.api.nvim_create_namespace("agentd.question")
local most_details, milliseconds_for_mark = 10, 100

---It stays until it is answered, so that another cannot take its place while the user reads.
---@type agentd.Asking?
local asking

---@param run agentd.View
---@param question agentd.Question
---@return boolean
local function is_open(run, question)
  local open = run.status.question
  return open ~= nil and open.id == question.id
end

---Gives the model some text in place of a choice. If the question has been closed
---meanwhile, the text is not lost: it is sent as a message.
---@param run agentd.View
---@param question agentd.Question
---@param prompt string
---@param failed? fun()
function M.guide(run, question, prompt, failed)
  server.at(run.root, function(client)
    if is_open(run, question) then
      local argument = { question = question.id, choice = card.guidance, prompt = prompt }
      server.execute(client, "agentd.choose", argument, nil, failed)
    else
      server.execute(client, "agentd.send", { session = run.session, prompt = prompt }, nil, failed)
    end
  end)
end

---@param a agentd.Asking
---@param choice string?
local function choose(a, choice)
  local client = vim.lsp.get_client_by_id(a.run.client)
  if choice == card.guidance then
    require("agentd.action").prompt("Guidance for the agent: ", nil, function(prompt)
      M.guide(a.run, a.question, prompt)
    end)
  elseif choice == card.allow_prefix and client then
    require("agentd.action").prompt("Always allow commands that start with: ", nil, function(prefix)
      server.execute(client, "agentd.choose", { question = a.question.id, choice = "Always Allow", prefix = prefix })
    end, a.question.prefix)
  elseif choice and client then
    server.execute(client, "agentd.choose", { question = a.question.id, choice = choice })
  end
end

---Maps a key to each choice in a buffer, for as long as the question is open.
---@param a agentd.Asking
---@param buf integer
local function map_keys(a, buf)
  local taken = {}
  for _, mapping in ipairs(vim.api.nvim_buf_get_keymap(buf, "n")) do
    taken[mapping.lhs] = true
  end
  for number, choice in ipairs(card.choices(a.question)) do
    local key = card.key(number)
    if key and not taken[key] then
      table.insert(a.keys, { buf, key })
      vim.keymap.set("n", key, function()
        choose(a, choice)
      end, { buffer = buf, desc = "agentd: " .. choice })
    end
  end
end

---Returns a line in a window that the server has marked, at best in the file that the question
---is about. Any other may be any line, so the panel is a better place.
---@param a agentd.Asking
---@return vim.Diagnostic?
local function anchor(a)
  local found
  for _, d in ipairs(vim.diagnostic.get(nil, { namespace = vim.lsp.diagnostic.get_namespace(a.run.client) })) do
    if vim.tbl_get(d, "user_data", "lsp", "data", "question") == a.question.id and window.of(d.bufnr) then
      if a.question.path and d.bufnr == require("agentd.disk").buffer_of(a.question.path) then
        return d
      end
      found = d
    end
  end
  return not panel.shows(a.run.session) and found or nil
end

---@param a agentd.Asking
---@return integer? row
---@return vim.api.keyset.extmark_details? details
local function card_place(a)
  if a.buf and vim.api.nvim_buf_is_loaded(a.buf) then
    local mark = vim.api.nvim_buf_get_extmark_by_id(a.buf, namespace, a.mark, { details = true })
    return mark[1], mark[3]
  end
end

---@param a agentd.Asking
local function remove_card(a)
  if a.buf and vim.api.nvim_buf_is_loaded(a.buf) then
    vim.api.nvim_buf_clear_namespace(a.buf, namespace, 0, -1)
  end
  a.buf = nil
end

---@param a agentd.Asking
local function draw_card(a)
  local at = not page.buffer("question") and anchor(a)
  local row = at and at.bufnr == a.buf and card_place(a) or at and at.lnum -- the card has moved with the text
  remove_card(a)
  if at and row then
    local lines
    lines, a.whole = card.lines(a.question, window.width(vim.fn.bufwinid(at.bufnr)), most_details)
    a.buf = at.bufnr
    a.mark = vim.api.nvim_buf_set_extmark(a.buf, namespace, row, 0, { virt_lines = lines, strict = false })
    map_keys(a, a.buf)
  end
end

---@param a agentd.Asking
---@return boolean
local function card_in_view(a)
  local win, row, details = window.of(a.buf), card_place(a)
  if not (win and row and details) or vim.fn.line("w0", win) > row + 1 then
    return false
  end
  local info = vim.fn.getwininfo(win)[1]
  local above = vim.api.nvim_win_text_height(win, { start_row = info.topline - 1, end_row = row }).all
  local folded = vim.api.nvim_win_call(win, function()
    return vim.fn.foldclosed(row + 1) ~= -1
  end)
  return not folded and above + #details.virt_lines <= info.height
end

---Scrolls a window down to the end of the card, if its cursor can stay where it is.
---@param a agentd.Asking
---@return boolean in_view
local function reveal_card(a)
  local win = window.of(a.buf)
  return win ~= nil
    and vim.api.nvim_win_call(win, function()
      local view = vim.fn.winsaveview()
      local last =
        math.min(view.lnum - vim.api.nvim_get_option_value("scrolloff", {}), view.topline + vim.fn.winheight(0))
      for top = view.topline, math.max(last, view.topline) do
        vim.fn.winrestview({ topline = top })
        if card_in_view(a) then
          return true
        end
      end
      vim.fn.winrestview(view)
      return false
    end)
end

---Reports whether a run's question is on the screen.
---@param run agentd.View
---@return boolean
function M.in_view(run)
  return panel.shows(run.session)
    or asking ~= nil and asking.run == run and (page.buffer("question") ~= nil or card_in_view(asking))
end

---Makes sure that the user can see all of the question.
---@param a agentd.Asking
local function present(a)
  a.presented = true
  if not (panel.shows(a.run.session) or a.whole and reveal_card(a) or page.buffer("question")) then
    local menu = {}
    for _, piece in ipairs(card.menu(a.question, math.huge)[1]) do
      table.insert(menu, ("%%#%s#%s"):format(piece[2] or "AgentdTitle", piece[1]:gsub("%%", "%%%%")))
    end
    page.show({
      name = "question",
      text = text.join("\n\n", text.join("\n", a.question.title, a.question.reason), a.question.details),
      filetype = a.question.diff and "diff" or nil,
      bar = table.concat(menu) .. "%<",
      root = a.run.root,
    })
  end
  M.update()
end

---Brings the screen up to date, after a question or its mark has come or gone.
function M.update()
  if asking and not is_open(asking.run, asking.question) then
    remove_card(asking)
    for _, key in ipairs(asking.keys) do
      pcall(vim.keymap.del, "n", key[2], { buffer = key[1] }) -- the buffer may be gone
    end
    asking = nil
    page.close("question")
  end
  local run = runs.waiting()[1]
  if run and not asking then
    local new = { run = run, question = run.status.question, keys = {} }
    asking = new
    vim.defer_fn(function() -- by then the server has marked a line, if it can
      if asking == new and not new.presented then
        present(new)
      end
    end, milliseconds_for_mark)
  end
  if asking then
    draw_card(asking)
    local showing = panel.shows(asking.run.session) and panel.buffers() or {}
    showing[#showing + 1] = page.buffer("question")
    if showing[1] then -- wherever the cursor is likely to be
      showing[#showing + 1] = window.code() and vim.api.nvim_win_get_buf(window.code() --[[@as integer]])
    end
    for _, buf in ipairs(showing) do
      map_keys(asking, buf)
    end
  end
  require("agentd.corner").update()
end

---Returns the choices of the open question.
---@return string[]
function M.choices()
  return asking and card.choices(asking.question) or {}
end

---Answers with a choice, or lets the user pick one. Cancelling leaves the question open.
---@param given? string A choice, or its number.
function M.answer(given)
  local a, choices = asking, M.choices()
  if not a then
    return notice.info("there is no question to answer")
  elseif given then
    local choice = choices[tonumber(given)] or vim.list_contains(choices, given) and given
    if not choice then
      return notice.warn(("%q is not one of the choices: %s"):format(given, table.concat(choices, ", ")))
    end
    return choose(a, choice)
  end
  present(a)
  vim.cmd.redraw()
  local prompt = text.brief(a.question.title, math.max(vim.o.columns - 2, 20))
  vim.ui.select(choices, { prompt = prompt, kind = "agentd" }, function(choice)
    choose(a, choice)
  end)
end

vim.api.nvim_create_autocmd({ "WinResized", "WinClosed", "BufWinEnter", "TabEnter" }, {
  group = vim.api.nvim_create_augroup("agentd.question", {}),
  callback = vim.schedule_wrap(function()
    if asking then
      M.update()
    end
  end),
})

return M
