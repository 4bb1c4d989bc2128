-- Shows the open question, and takes its answer when the user is ready. It is shown under
-- the code that it is about, or else in a split if it cannot all be seen there.
local card = require("agentd.card")
local inline = require("agentd.inline")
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
---@field showings integer How often it has been presented.
---@field keys [integer, string][] The buffers and keys that are mapped for it.

local milliseconds_for_mark = 100

---A key that comes sooner than this after a question was meant for the one before, or for the text.
local milliseconds_to_see = 600

---It stays while it is on the screen, so that another cannot take its place while the user reads.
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
---@param client vim.lsp.Client
---@param run agentd.View
---@param question agentd.Question
---@param prompt string
---@param done? fun(result: any)
---@param failed? fun()
function M.guide(client, run, question, prompt, done, failed)
  if is_open(run, question) then
    local argument = { question = question.id, choice = card.guidance, prompt = prompt }
    server.execute(client, "agentd.choose", argument, done, failed)
  else
    server.execute(client, "agentd.send", { session = run.session, prompt = prompt }, done, failed)
  end
end

---@param a agentd.Asking
---@param words string? They are asked for if there are none.
local function answer_in_words(a, words)
  local label = a.question.kind == "inquiry" and "Your answer: " or "Guidance for the agent: "
  require("agentd.action").prompt(label, words, function(prompt)
    server.at(a.run.root, function(present)
      M.guide(present, a.run, a.question, prompt)
    end)
  end)
end

---@param a agentd.Asking
---@param choice string?
local function choose(a, choice)
  local client = vim.lsp.get_client_by_id(a.run.client)
  if choice == card.guidance or choice == card.own_words then
    answer_in_words(a)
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
        M.answer(tostring(number))
      end, { buffer = buf, desc = "agentd: " .. choice })
    end
  end
end

---Reports whether a run's question is on the screen.
---@param run agentd.View
---@return boolean
function M.in_view(run)
  return panel.has_room_for(run.session)
    or asking ~= nil and asking.run == run and (page.buffer("question") ~= nil or inline.in_view(asking))
end

---@param a agentd.Asking
local function show_page(a)
  local menu = {}
  for _, piece in ipairs(card.menu(a.question, math.huge)[1]) do
    table.insert(menu, ("%%#%s#%s"):format(piece[2] or "AgentdTitle", piece[1]:gsub("%%", "%%%%")))
  end
  local details = a.question.details
  if a.question.kind == "inquiry" then -- its choices are too long for the bar
    menu = { "The agent asks" }
    details = table.concat(vim.tbl_map(require("agentd.styled").plain, card.menu(a.question, vim.o.columns)), "\n")
  end
  page.show({
    name = "question",
    text = text.join("\n\n", text.join("\n", a.question.title, a.question.reason), details),
    filetype = a.question.diff and "diff" or nil,
    bar = table.concat(menu) .. "%<",
    root = a.run.root,
  })
end

---@param a agentd.Asking
---@param armed boolean Whether the keys answer it.
local function arm(a, armed)
  card.arm(armed and a.question or nil)
  if page.buffer("question") then
    show_page(a)
  end
  panel.update()
  M.update()
end

---Makes sure that the user can see all of the question, and gives it the keys once they have had time to.
---@param a agentd.Asking
local function present(a)
  if not (panel.has_room_for(a.run.session) or a.whole and inline.reveal(a) or page.buffer("question")) then
    show_page(a)
  end
  a.showings = a.showings + 1
  local showing = a.showings
  vim.defer_fn(function()
    if asking == a and a.showings == showing then
      arm(a, true)
    end
  end, milliseconds_to_see)
  arm(a, false)
end

---@param a agentd.Asking
local function put_away(a)
  inline.remove(a)
  for _, key in ipairs(a.keys) do
    pcall(vim.keymap.del, "n", key[2], { buffer = key[1] }) -- the buffer may be gone
  end
  asking = nil
  card.arm(nil)
  page.close("question")
end

---Brings the screen up to date, after a question or its mark has come or gone.
function M.update()
  local waiting = vim.tbl_filter(function(run)
    return not panel.leaves_aside(run)
  end, runs.waiting())
  local in_panel = vim.iter(waiting):find(function(run)
    return panel.has_room_for(run.session)
  end)
  if asking then
    local is_wanted = is_open(asking.run, asking.question) and not panel.leaves_aside(asking.run)
    if not is_wanted or in_panel and not M.in_view(asking.run) then
      put_away(asking)
    end
  end
  local run = in_panel or waiting[1]
  if run and not asking then
    local new = { run = run, question = run.status.question, keys = {}, showings = 0 }
    asking = new
    vim.defer_fn(function() -- by then the server has marked a line, if it can
      if asking == new and new.showings == 0 then
        present(new)
      end
    end, milliseconds_for_mark)
  end
  if asking then
    inline.draw(asking)
    -- The keys go wherever the cursor is likely to be.
    local showing, code = panel.buffers(), window.code()
    showing[#showing + 1] = asking.buf
    showing[#showing + 1] = page.buffer("question")
    showing[#showing + 1] = code and M.in_view(asking.run) and vim.api.nvim_win_get_buf(code) or nil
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
---A number, which is what the keys give, means something else for each question. So it
---counts only for one that the user has had before their eyes.
---@param given? string A choice, its number, or the answer to a question of the model's.
function M.answer(given)
  local a, choices = asking, M.choices()
  local aside = runs.waiting_aside()
  if not a and aside then -- no answer can be meant for a question that the user has not seen
    require("agentd.roster").show(aside.root, aside.session)
    return notice.info("read this question first, and then answer it")
  elseif not a then
    return notice.info("there is no question to answer")
  elseif given then
    local choice = choices[tonumber(given)] or vim.list_contains(choices, given) and given
    if not choice and a.question.kind == "inquiry" and not tonumber(given) then
      return answer_in_words(a, given)
    elseif not choice then
      return notice.warn(("%q is not one of the choices: %s"):format(given, table.concat(choices, ", ")))
    elseif tonumber(given) and not (card.is_armed(a.question) and M.in_view(a.run)) then
      present(a)
      return notice.info("read this question first, and then answer it")
    end
    return choose(a, choice)
  end
  present(a)
  vim.cmd.redraw()
  local prompt = text.brief(a.question.title, math.max(vim.o.columns - 2, 20))
  vim.ui.select(choices, { prompt = prompt, kind = "agentd", format_item = text.visible }, function(choice)
    choose(a, choice)
  end)
end

vim.api.nvim_create_autocmd({ "WinResized", "WinClosed", "BufWinEnter", "TabEnter" }, {
  group = vim.api.nvim_create_augroup("agentd.question", {}),
  callback = vim.schedule_wrap(function()
    if asking or runs.waiting()[1] then
      M.update()
    end
  end),
})

return M
