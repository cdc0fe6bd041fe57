-- The jackknife (Tukey 1958), for a statistic over pairs: with t(i) the statistic without unit i of n, its variance is
-- (n - 1) / n times the sum of (t(i) - their mean)^2.
--
-- Leaving out one unit at a time counts twice the variance that belongs to pairs of units and to neither alone (Efron
-- and Stein 1981). Between unrelated spaces that is all of it, and intervals would be 40% too wide. So some pairs are
-- left out too, which measures that part, to be taken off. The same goes, by inclusion and exclusion, for what belongs
-- jointly to several strata, such as a network and two points. As in the two-factor bootstrap of Schütt et al.
-- (2023), the whole is no less than the variance over fewer strata, and has the degrees of freedom of the smallest.
--
-- Leaving out a stimulus does not untrain a network, and networks that share most of their training rows err alike.
-- So over stimuli, the variance between networks times held-out rows / training rows is added (Nadeau and Bengio 2003).
local interval = require "repspace.statistics.interval"
local lists = require "repspace.base.lists"

local M = {}

local FEWEST_FOR_PAIRS, FEWEST_CROSSINGS, FEWEST_DF = 8, 120, 3

---The pairs' part is measured with much error. Taking it all off left intervals too narrow where scores are skewed, as
---in few dimensions, so half is, and most of the plain jackknife's variance always stays.
local SHARE_OF_PAIRS, LEAST_KEPT = 0.5, 0.7

---Two or more like units.
---@class rs.Stratum
---@field [integer] any
---@field additive? boolean # whether too little belongs to pairs of units to be worth measuring
---@field grouped? boolean # whether a unit is a group of several stimuli
---@field trained? boolean # whether they are networks
---@field most_df? number # if the units may weigh unequally
---@field long_tailed? boolean # whether a few units may sway the statistic, as remote points sway a correlation

---Contrasts whose variance estimates a part of the statistic's. The k-th is the sum over the terms of `weight` times
---the statistic without the units `without[k]`.
---@class rs.VariancePart
---@field weight number # negative if it is taken off
---@field strata integer # a bit for each that it belongs to
---@field terms { weight: number, without: any[][], places: integer[]? }[]

---@param units rs.Stratum
---@param bit integer
---@return rs.VariancePart[] # for single units, and perhaps for pairs
local function parts_of(units, bit)
  local n = #units
  local function term(weight, without) return { weight = weight, without = lists.map(units, without) } end
  local function none() return {} end
  local function one(unit) return { unit } end
  local function other(_, i) return { units[i % n + 1] } end
  local function both(unit, i) return { unit, units[i % n + 1] } end
  local single, double = math.sqrt(n - 1), math.sqrt((n - 1) / (2 * n))
  local parts = { { weight = 1, strata = bit, terms = { term(single, none), term(-single, one) } } }
  if n < FEWEST_FOR_PAIRS or units.additive then return parts end
  local terms = {
    term(double * n, none),
    term(-double * (n - 1), one),
    term(-double * (n - 1), other),
    term(double * (n - 2), both),
  }
  return { parts[1], { weight = -SHARE_OF_PAIRS, strata = bit, terms = terms } }
end

---What two parts both count, from a selection of their contrasts applied one after the other.
---@param a rs.VariancePart
---@param b rs.VariancePart
---@return rs.VariancePart
local function crossed(a, b)
  local many, few = #a.terms[1].without, #b.terms[1].without
  if many < few then return crossed(b, a) end
  local chosen, terms = lists.range(0, many * math.min(few, math.ceil(FEWEST_CROSSINGS / many)) - 1), {}
  for _, x in ipairs(a.terms) do
    for _, y in ipairs(b.terms) do
      local function without(k)
        return lists.flatten { x.without[k % many + 1], y.without[(k % many + k // many) % few + 1] }
      end
      terms[#terms + 1] = { weight = x.weight * y.weight, without = lists.map(chosen, without) }
    end
  end
  return { weight = -a.weight * b.weight, strata = a.strata | b.strata, terms = terms }
end

---Lists each set of units that some parts leave out, the empty one first, and gives the terms their places in it.
---@param parts rs.VariancePart[]
---@return any[][]
local function omissions_of(parts)
  local omissions, known = { {} }, { place = 1 }
  local function place_of(units)
    local node = known
    for _, unit in ipairs(units) do
      node[unit] = node[unit] or {}
      node = node[unit]
    end
    if not node.place then
      node.place, omissions[#omissions + 1] = #omissions + 1, units
    end
    return node.place
  end
  for _, term in ipairs(lists.flatten(lists.pluck(parts, "terms"))) do
    term.places = lists.map(term.without, place_of)
  end
  return omissions
end

---What is to be left out. A statistic's replicates are a matrix of its values, with a row for each of
---`without_members` and a column for each of `without_stimuli`. A last column is the first times the root of the
---ratio of held-out rows to training rows, or 0. The replicates of a difference are the difference of theirs.
---@class rs.Jackknife
---@field without_members any[][]
---@field without_stimuli any[][]
---@field package members rs.Stratum[]
---@field package stimuli rs.Stratum[]
---@field package member_parts rs.VariancePart[]
---@field package stimulus_parts rs.VariancePart[][] # for each stratum

---@param members rs.Stratum[] # independent of each other
---@param stimuli rs.Stratum[] # nested, as rows are in categories, so that the variance is the greatest of theirs
---@return rs.Jackknife
function M.new(members, stimuli)
  local member_parts = {}
  for s, units in ipairs(members) do
    local own, earlier = parts_of(units, 1 << (s - 1)), lists.copy(member_parts)
    for _, part in ipairs(own) do
      lists.append(member_parts, lists.map(earlier, function(other) return crossed(other, part) end))
    end
    lists.append(member_parts, own)
  end
  local stimulus_parts = lists.map(stimuli, function(units) return parts_of(units, 0) end)
  return {
    members = members,
    stimuli = stimuli,
    member_parts = member_parts,
    stimulus_parts = stimulus_parts,
    without_members = omissions_of(member_parts),
    without_stimuli = omissions_of(lists.flatten(stimulus_parts)),
  }
end

---Whether the order in which stimuli were dealt matters: it chooses the groups, and the pairs.
---@param units rs.Stratum
---@return boolean
function M.depends_on_order(units) return #units >= FEWEST_FOR_PAIRS and not units.additive or units.grouped == true end

---A row for each of a part's contrasts, less their mean, which is the bias of a measure on fewer points.
---@param part rs.VariancePart
---@param replicates rs.Matrix # a row for each omission
---@return rs.Matrix
local function contrasts(part, replicates)
  local sum = replicates:slice(part.terms[1].places) * part.terms[1].weight
  for k = 2, #part.terms do
    sum = sum + replicates:slice(part.terms[k].places) * part.terms[k].weight
  end
  return sum - sum:mean(1)
end

---@param values rs.Matrix
---@return number # 0 if one is undefined, so that nothing is taken off
local function mean_square(values)
  local mean = (values * values):mean() --[[@as number]]
  return mean == mean and mean or 0
end

---The degrees of freedom in the variance of some values: n - 1 if they are normal, and fewer if their tails are long.
---@param values number[]
---@return number
local function df_from_kurtosis(values)
  local n, squares = #values, interval.sum_of_squares(values)
  if n < FEWEST_FOR_PAIRS or squares == 0 then return n - 1 end
  local kurtosis = n * lists.sum(lists.map(values, function(value) return (value ^ 2 / squares) ^ 2 end))
  local excess = ((n + 1) * (kurtosis - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
  return math.max(FEWEST_DF, 2 / (2 / (n - 1) + math.max(excess, 0) / n))
end

---@param units rs.Stratum
---@param parts rs.VariancePart[] # its own
---@param replicates rs.Matrix # one column
---@return number variance # infinite if the statistic is undefined without some unit
---@return number df
local function over_one(units, parts, replicates)
  local n, singles = #units, contrasts(parts[1], replicates)
  if singles:sum() ~= singles:sum() then return math.huge, n - 1 end
  local of_singles, of_pairs = mean_square(singles), parts[2] and mean_square(contrasts(parts[2], replicates)) or 0
  local variance = math.max(of_singles - SHARE_OF_PAIRS * of_pairs, LEAST_KEPT * of_singles)
  return variance, units.long_tailed and df_from_kurtosis(singles:tolist()) or n - 1
end

---The greatest sum of the shares that belong to some of the members' strata and to no others.
---@param shares { strata: integer, value: number }[]
---@param count integer # of strata
---@return number
local function greatest_sum(shares, count)
  local greatest = 0
  for chosen = 0, (1 << count) - 1 do
    local inside = lists.filter(shares, function(share) return share.strata & ~chosen == 0 end)
    greatest = math.max(greatest, lists.sum(lists.pluck(inside, "value")))
  end
  return greatest
end

---@alias rs.StandardError { se: number, df: number }

---@param jackknife rs.Jackknife
---@param replicates rs.Matrix
---@return rs.StandardError # over members and stimuli
---@return rs.StandardError # over the members alone
function M.standard_error(jackknife, replicates)
  local by_members, by_stimuli, shares, df = replicates:slice(nil, 1), replicates:slice(1):t(), {}, math.huge
  local of_training = 0
  for s, units in ipairs(jackknife.members) do
    local own = lists.filter(jackknife.member_parts, function(part) return part.strata == 1 << (s - 1) end)
    local variance, own_df = over_one(units, own, by_members)
    shares[s], df = { strata = own[1].strata, value = variance }, math.min(df, own_df, units.most_df or df)
    if units.trained and #jackknife.stimuli > 0 then
      of_training = of_training + #units * mean_square(contrasts(own[1], replicates:slice(nil, replicates.cols)))
    end
  end
  local applied = lists.map(jackknife.member_parts, function(part)
    local values = contrasts(part, replicates)
    if part.strata & (part.strata - 1) ~= 0 then
      shares[#shares + 1] = { strata = part.strata, value = part.weight * mean_square(values:slice(nil, 1)) }
    end
    return values:t()
  end)
  local variance = greatest_sum(shares, #jackknife.members)
  local of_members = { se = math.sqrt(variance), df = df }
  for s, units in ipairs(jackknife.stimuli) do
    local own_variance, own_df = over_one(units, jackknife.stimulus_parts[s], by_stimuli)
    local all = lists.append({ { strata = 0, value = own_variance } }, shares)
    for k, a in ipairs(jackknife.member_parts) do
      for _, b in ipairs(jackknife.stimulus_parts[s]) do
        all[#all + 1] = { strata = a.strata, value = -a.weight * b.weight * mean_square(contrasts(b, applied[k])) }
      end
    end
    variance, df = math.max(variance, greatest_sum(all, #jackknife.members)), math.min(df, own_df)
  end
  return { se = math.sqrt(variance + of_training), df = df }, of_members
end

return M
