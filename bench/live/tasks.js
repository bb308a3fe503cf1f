// Small tasks in Python, model-written. Each has a signature, its criteria, and checks that no agent is shown.
export const TASKS = [
  [
    'clamp(n, low, high)',
    [
      'Returns `n` when it is between `low` and `high`: `clamp(5, 0, 10)` is `5`.',
      'Returns the nearer bound otherwise: `clamp(12, 0, 10)` is `10`.',
    ],
    'clamp(-3, 0, 10) == 0 and clamp(7, 1, 9) == 7 and clamp(99, 2, 4) == 4',
  ],
  [
    'initials(name)',
    [
      'Returns the first letter of each word, in upper case, with nothing between them: `initials("ada king")` is `"AK"`.',
    ],
    'initials("x y z") == "XYZ" and initials("one") == "O"',
  ],
  [
    'count_vowels(text)',
    [
      'Counts the vowels a, e, i, o and u: `count_vowels("tree")` is `2`.',
      'Counts upper-case vowels too: `count_vowels("AE")` is `2`.',
    ],
    'count_vowels("xyz") == 0 and count_vowels("Out In") == 3',
  ],
  [
    'is_leap(year)',
    [
      'A year that 4 divides is a leap year: `is_leap(2024)` is `True`.',
      'A century is one only if 400 divides it: `is_leap(1900)` is `False`.',
    ],
    'is_leap(2000) and not is_leap(2023) and not is_leap(2100)',
  ],
  [
    'dedupe(items)',
    ['Drops repeated items and keeps the first order: `dedupe([3, 1, 3, 2])` is `[3, 1, 2]`.'],
    'dedupe([9, 8, 9, 7, 8]) == [9, 8, 7] and dedupe([]) == []',
  ],
  [
    'chunks(items, size)',
    [
      'Splits a list into a list of lists of `size` items, of which the last may be shorter: `chunks([1, 2, 3], 2)` is `[[1, 2], [3]]`.',
    ],
    'chunks([1, 2, 3, 4], 2) == [[1, 2], [3, 4]] and chunks([], 3) == []',
  ],
  [
    'median(numbers)',
    [
      'Returns the middle number once they are sorted: `median([3, 1, 2])` is `2`.',
      'Returns the mean of the middle two for an even count: `median([4, 1, 2, 3])` is `2.5`.',
    ],
    'median([9, 1, 5, 7, 3]) == 5 and median([10, 20]) == 15',
  ],
  [
    'slugify(title)',
    [
      'Puts the words in lower case and joins them with hyphens: `slugify("Big News")` is `"big-news"`.',
      'Drops punctuation: `slugify("Hi, you!")` is `"hi-you"`.',
    ],
    'slugify("A B C") == "a-b-c" and slugify("What? Now.") == "what-now"',
  ],
  [
    'truncate(text, most)',
    [
      'Leaves a text of at most `most` characters alone: `truncate("abc", 5)` is `"abc"`.',
      'Cuts a longer one so that it is `most` long with its three dots: `truncate("abcdefgh", 5)` is `"ab..."`.',
    ],
    'truncate("abcde", 5) == "abcde" and truncate("0123456789", 7) == "0123..."',
  ],
  [
    'clock(seconds)',
    ['Writes seconds as minutes, a colon and two digits: `clock(65)` is `"1:05"`.'],
    'clock(0) == "0:00" and clock(600) == "10:00" and clock(59) == "0:59"',
  ],
  [
    'digit_sum(n)',
    ['Adds the digits of a number: `digit_sum(123)` is `6`.', 'Ignores a minus sign: `digit_sum(-45)` is `9`.'],
    'digit_sum(0) == 0 and digit_sum(-909) == 18 and digit_sum(77) == 14',
  ],
  [
    'second_largest(numbers)',
    ['Returns the second largest distinct number: `second_largest([5, 5, 3])` is `3`.'],
    'second_largest([1, 9, 4, 9]) == 4 and second_largest([-1, -2]) == -2',
  ],
  [
    'running_total(numbers)',
    ['Returns the list of the sums so far: `running_total([1, 2, 3])` is `[1, 3, 6]`.'],
    'running_total([]) == [] and running_total([5, -5, 2]) == [5, 0, 2]',
  ],
  [
    'invert(mapping)',
    ['Swaps the keys and values of a dict: `invert({"a": 1})` is `{1: "a"}`.'],
    'invert({}) == {} and invert({1: 2, 3: 4}) == {2: 1, 4: 3}',
  ],
  [
    'ordinal(n)',
    ['Adds st, nd, rd or th: `ordinal(22)` is `"22nd"`.', 'The numbers 11 to 13 take th: `ordinal(12)` is `"12th"`.'],
    '[ordinal(n) for n in (1, 3, 4, 11, 13, 21)] == ["1st", "3rd", "4th", "11th", "13th", "21st"]',
  ],
  [
    'mask(card)',
    ['Replaces all but the last four characters with stars: `mask("123456")` is `"**3456"`.'],
    'mask("1234") == "1234" and mask("abcdefgh") == "****efgh"',
  ],
  [
    'rotate(items, steps)',
    [
      'Moves the items of a list to the right, and those that fall off to the front: `rotate([1, 2, 3], 1)` is `[3, 1, 2]`.',
    ],
    'rotate([1, 2, 3, 4], 2) == [3, 4, 1, 2] and rotate([1, 2, 3, 4], 1) == [4, 1, 2, 3]',
  ],
  [
    'snake_case(name)',
    ['Turns camel case into snake case: `snake_case("userName")` is `"user_name"`.'],
    'snake_case("aBigDeal") == "a_big_deal" and snake_case("plain") == "plain"',
  ],
  [
    'percent(part, whole)',
    ['Returns the share out of 100: `percent(1, 4)` is `25`.', 'Returns 0 when `whole` is 0: `percent(3, 0)` is `0`.'],
    'percent(1, 2) == 50 and percent(0, 0) == 0 and percent(3, 2) == 150',
  ],
  [
    'longest_word(text)',
    [
      'Returns the longest word: `longest_word("a big apple")` is `"apple"`.',
      'Returns the first of equals: `longest_word("ab cd")` is `"ab"`.',
    ],
    'longest_word("one three seven") == "three" and longest_word("x") == "x"',
  ],
].map(([signature, criteria, hidden]) => ({ name: signature.split('(')[0], signature, criteria, hidden }));
