-- The optimisers' options, checked and with their defaults.
local check = require "repspace.base.check"
local core = require "repspace.core.network"
local fields = require "repspace.base.fields"
local text = require "repspace.base.text"

local M = {}

local NONE = check.NONE

local DESCENT = { batch = 32, shrink = NONE, summed = NONE, margin = NONE, warm_up = NONE, order_seed = NONE }

---The settings that each optimiser takes, with their defaults.
local SETTINGS = {
  scg = { min_gradient = 1e-6 },
  sgd = fields.merge(DESCENT, { rate = 0.1, momentum = 0.9 }),
  adam = fields.merge(DESCENT, { rate = 0.001 }),
}

M.OPTIONS = { "min_gradient", "batch", "rate", "momentum", "shrink", "summed", "margin", "warm_up", "order_seed" }

M.TITLES = {
  scg = "scaled conjugate gradient (Møller 1993)",
  sgd = "stochastic gradient descent",
  adam = "Adam (Kingma and Ba 2015)",
}

---Scaled conjugate gradient needs the true gradient, which `through` cuts short.
---@param options table
---@return string
function M.chosen(options)
  return options.optimiser or type(options.through) == "number" and options.through < math.huge and "adam" or "scg"
end

---Whether a setting carries over to another optimiser. Rates do not compare between them.
---@param name string
---@param optimiser any
---@return boolean
function M.carries_over(name, optimiser)
  return name ~= "rate" and name ~= "warm_up" and (SETTINGS[optimiser] or {})[name] ~= nil
end

---@param optimiser string
---@return integer # the version of the arithmetic that settles its networks' bits
function M.numerics(optimiser) return optimiser == "scg" and core.scg_numerics or core.descent_numerics end

---@param name string
---@param rate any
---@return number
local function check_rate(name, rate)
  check.that(check.number(name, rate) > 0, name, rate, "a number above 0")
  return rate
end

---@param recipe table
---@return { epochs: integer, rate: number, momentum: number? }
local function check_warm_up(recipe)
  check.that(
    check.is_plain_table(recipe.warm_up),
    "warm_up",
    recipe.warm_up,
    "a table, such as {epochs = 20, rate = 0.005}"
  )
  local given = check.options(recipe.warm_up, { epochs = NONE, rate = recipe.rate, momentum = recipe.momentum })
  if not (recipe.warm_up.rate or recipe.warm_up.momentum) then
    check.fail "warm_up changes nothing; give it a `rate`"
  end
  return {
    epochs = check.integer("epochs in warm_up", given.epochs, 0),
    rate = check_rate("rate in warm_up", given.rate),
    momentum = given.momentum and check.number("momentum in warm_up", given.momentum, 0, 1),
  }
end

---@param recipe table
local function check_descent(recipe)
  recipe.batch = check.integer("batch", recipe.batch, 1)
  check_rate("rate", recipe.rate)
  if recipe.momentum ~= nil then check.number("momentum", recipe.momentum, 0, 1) end
  -- Single precision would round less away.
  if recipe.shrink ~= nil and recipe.shrink ~= 0 then check.number("shrink", recipe.shrink, 1e-6, 1) end
  if recipe.summed ~= nil then check.boolean("summed", recipe.summed) end
  if recipe.order_seed ~= nil then recipe.order_seed = check.integer("order_seed", recipe.order_seed) end
  if recipe.warm_up ~= nil then recipe.warm_up = check_warm_up(recipe) end
  if recipe.margin ~= nil and check.number("margin", recipe.margin, 0) > 0 and recipe.output == "softmax" then
    check.fail 'margin is for outputs that are judged one by one, and a softmax is not; use output = "logistic"'
  end
end

---Fills in and checks a recipe's optimiser and its settings.
---@param recipe table
function M.check(recipe)
  recipe.optimiser = M.chosen(recipe)
  local defaults = check.entry("optimiser", recipe.optimiser, SETTINGS)
  -- Nothing bounds a linear output's error, so its steps must be shorter.
  if recipe.rate == nil and recipe.optimiser == "sgd" and recipe.output == "linear" then
    recipe.rate = defaults.rate / 10
  end
  for _, name in ipairs(M.OPTIONS) do
    if recipe[name] ~= nil and not defaults[name] then
      check.fail("the optimiser %q has no %s; leave it out, or choose another optimiser", recipe.optimiser, name)
    end
    if recipe[name] == nil and defaults[name] ~= NONE then recipe[name] = defaults[name] end
  end
  if recipe.optimiser ~= "scg" then return check_descent(recipe) end
  check.number("min_gradient", recipe.min_gradient, 0)
  if recipe.through then
    check.fail(
      'the optimiser "scg" needs the whole gradient, and through = %s cuts it short; choose "sgd" or "adam"',
      text.show(recipe.through)
    )
  end
end

return M
