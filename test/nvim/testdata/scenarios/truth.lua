-- The user's side of each test in truth_test.go.
local user = ...
local equal, press, see, gone = user.equal, user.press, user.see, user.gone

local M = {}

function M.TestActionsLeaveVisualMode()
  user.attached()
  vim.diagnostic.set(
    vim.api.nvim_create_namespace("speller"),
    0,
    { { lnum = 1, col = 0, message = "two is misspelt" } }
  )
  user.pick("jVgra", "Ask agent")
  user.fill("Ask agent: ", "what?<CR>")
  see("asked")
  equal(vim.fn.mode(), "n")
  for _, action in ipairs({
    { "Fix with agent", "fixed" },
    { "Explain with agent", "explained" },
    { "Agent: audit", "audited" },
    { "Write tests with agent", "tested" },
  }) do
    user.pick("Vgra", action[1])
    see(action[2])
    equal(vim.fn.mode(), "n")
  end
  user.pick("Vgra", "Revert Change")
  user.await_lines({ "one", "two", "three" })
  equal(vim.fn.mode(), "n")
end

function M.TestUndoLeavesARow()
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s>")
  see("first")
  see("■ Completed")
  press("more<C-s>")
  user.await("the second ending", function()
    return user.count("■ Completed") == 2
  end)
  press("<Esc>:Agentd undo<CR>")
  see("↶ ")

  -- One that is made while the panel is closed is there when it opens.
  press("q:Agentd undo<CR>")
  user.await_lines({ "one", "two", "three" })
  user.open_panel(":Agentd chat<CR>")
  user.await("both rows", function()
    return user.count("↶ ") == 2
  end)
end

local function switch_in_mid_run()
  see("alpha · contained")
  press("go<C-s><Esc>")
  see("step 1")
  press(":Agentd model beta<CR>:Agentd approval ask<CR>")
  see("alpha · ask")
  see("next run: beta")
  user.signal("switched")
  see("g3 Deny")
  press("g3")
  see("■ Completed")
  see("beta · ask")
  equal(user.count("next run:"), 0)
end

local function set_back()
  see("beta · ask")
  press("<Esc><C-w>t")
  user.kill_server()
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s><Esc>")
  see("■ Completed")
  press(":Agentd model settings<CR>")
  see("alpha · ask")
  user.pick(":Agentd approval<CR>", "as in the settings")
  see("alpha · contained")
end

local function change_the_settings()
  see("alpha · contained")
  press("go<C-s><Esc>")
  see("■ Completed")
  press("<C-w>t:edit $AGENTD_CONFIG<CR>Oapproval = 'read-only'<Esc>:write<CR>")
  see("alpha · read-only")
end

function M.TestThePanelNamesWhatIsInUse()
  user.open_panel(":Agentd chat<CR>")
  if not vim.env.AGAIN then
    switch_in_mid_run()
  elseif vim.env.AGAIN == "switched" then
    set_back()
  else
    change_the_settings()
  end
end

function M.TestPlacesLeadToFiles()
  local function leads(text, path, line)
    user.go_to(text)
    press("<CR>")
    equal({ vim.fn.expand("%:."), vim.fn.line(".") }, { path, line })
  end
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s>")
  see("■ Completed")
  leads("retry.py:3", "src/retry.py", 3)
  leads("id]/page.tsx:2", "app/[id]/page.tsx", 2)
  leads("page.tsx:3", "app/(shop)/page.tsx", 3)
  user.go_to("twin.py:2")
  equal(user.pick("<CR>", "b/twin.py"), { "a/twin.py", "b/twin.py" })
  user.await("the file that was picked", function()
    return vim.fn.expand("%:.") == "b/twin.py" and vim.fn.line(".") == 2
  end)

  user.go_to("✓ Search")
  press("<CR>")
  see("the needle")
  leads("the needle", "my dir/found.txt", 2)
  user.go_to("✓ Run")
  press("<CR>")
  see("retry.py:2: failed")
  leads("retry.py:2", "src/retry.py", 2)
  leads('retry.py", line 3', "src/retry.py", 3)
end

function M.TestASelectionSurvivesStreaming()
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s>")
  see("in hand")
  user.go_to("these words")
  press("vG0") -- on the last line, the cursor would otherwise follow the text
  local selected = { vim.fn.getpos("v"), vim.fn.getpos(".") }
  user.signal("selected")
  see("■ Completed")
  equal({ vim.fn.mode(), vim.fn.getpos("v"), vim.fn.getpos(".") }, { "v", selected[1], selected[2] })
  press("y")
  equal(vim.startswith(vim.fn.getreg('"'), "these words\nin hand"), true)
end

function M.TestSetUpAfterAWrongKey()
  press(":Agentd model stale<CR>")
  see("the model is now stale")
  user.open_panel(":Agentd chat<CR>")
  press("go<C-s><Esc>")
  see("That key is not known.")
  see(":Agentd setup")

  -- A set-up that fails stays to be read, whatever key comes next.
  user.type(":Agentd setup<CR>")
  see("Provider")
  user.type("<C-d>")
  user.await("the set-up to fail", function()
    return vim.fn.mode(1) == "nt"
  end)
  press("k")
  see("Provider")
  press("q")
  gone("Provider")

  user.type(":Agentd setup<CR>")
  for _, step in ipairs({
    { "Provider", "other" },
    { "whole address", vim.env.MODEL_URL },
    { "holds the key", "" },
    { "its name", "chosen" },
    { "in USD", "" },
  }) do
    see(step[1])
    user.type(step[2] .. "<CR>")
  end
  see("the model is now chosen")
  see("chosen · contained")
  press(":Agentd resume<CR>")
  see("welcome")
  gone(":Agentd setup")
end

return M
