/* Finding what may stand in the last word of a command line that is not finished. */
#include "cli/arguments.h"

#include "cli/console.h"

struct completion {
    struct buffer *out;
    struct arguments *arguments;
    const char *lead;  /* --flag=, or "" */
    const char *typed; /* what follows it */
    bool may_be_flag;  /* a word that starts with a dash would be taken for one */
};

static void offer_word(const struct completion *completion, const char *word, const char *help)
{
    if (!text_starts(word, completion->typed))
        return;
    /* A name that cannot be shown as it is cannot be typed either. */
    struct buffer shown = {0};
    console_printable(&shown, word);
    if (shown.size == strlen(word))
        buffer_format(completion->out, "%s%s%s%s\n", completion->lead, word, help ? "\t" : "",
                      text_or(help, ""));
    buffer_free(&shown);
}

static void offer_choices(const struct completion *completion, const char *choices)
{
    const char *word;
    size_t length;
    while ((word = words_next(&choices, &length)))
        offer_word(completion, arena_substring(completion->arguments->arena, word, length), NULL);
}

/* A state that cannot be read offers nothing: a prompt is no place for the reason. */
static void offer_names(const struct completion *completion, enum offer offer)
{
    static const enum name_kind kinds[] = {
        [OFFER_GROUPS] = NAMES_OF_GROUPS,
        [OFFER_NODES] = NAMES_OF_NODES,
        [OFFER_QUEUES] = NAMES_OF_QUEUES,
        [OFFER_USERS] = NAMES_OF_USERS,
    };
    struct store *store = store_create(arguments_state_path(completion->arguments));
    struct strings names;
    struct error ignored;
    if (ops_names(store, kinds[offer], completion->arguments->arena, &names, &ignored))
        LIST_EACH(name, &names)
            if (**name != '-' || !completion->may_be_flag)
                offer_word(completion, *name, NULL);
    store_destroy(store);
}

static void offer_value(const struct completion *completion, const struct value_type *type)
{
    buffer_string(completion->out, type->offer == OFFER_FILES ? "files\n" : "words\n");
    offer_choices(completion, type->choices);
    if (type->offer != OFFER_NOTHING && type->offer != OFFER_FILES)
        offer_names(completion, type->offer);
}

static void offer_flags(const struct completion *completion)
{
    const struct arguments *arguments = completion->arguments;
    buffer_string(completion->out, "words\n");
    LIST_EACH(argument, arguments)
        if (arguments_admit(arguments, &argument->flag))
            offer_word(completion, arena_format(arguments->arena, "--%s", argument->flag.name),
                       argument->flag.help);
}

static void offer_operand(const struct completion *completion)
{
    const struct arguments *arguments = completion->arguments;
    const struct program *program = arguments->program;
    if (program->verbs && !arguments->verb)
        offer_value(completion, &(struct value_type){.choices = program->verbs});
    else if (arguments_operands(arguments))
        offer_value(completion, arguments_operands(arguments)->type);
    else
        offer_flags(completion);
}

/* The flag that the word names, if it takes a value; `*value` is NULL unless the word has it. */
static const struct flag *valued_flag(const struct arguments *arguments, const char *word,
                                      const char **value)
{
    const struct argument *argument = NULL;
    *value = NULL;
    if (text_starts(word, "--")) {
        argument = arguments_named(arguments, word + 2);
        const char *sign = strchr(word, '=');
        *value = sign ? sign + 1 : NULL;
    } else if (word[0] == '-' && word[1]) {
        argument = arguments_lettered(arguments, word[1]);
        *value = word[2] ? word + 2 : NULL;
    }
    return argument && argument->flag.value ? &argument->flag : NULL;
}

/* Notes the verb and the state. Gives the flag whose value is to follow the words, or NULL. */
static const struct flag *read_words(struct arguments *arguments, int count, char **words)
{
    for (int i = 0; i < count; i++) {
        const char *value;
        const struct flag *flag = valued_flag(arguments, words[i], &value);
        if (flag && !value && i + 1 == count)
            return flag;
        if (flag && !value)
            value = words[++i];
        if (flag && text_equal(flag->name, "state"))
            arguments->state = value;
        if (!flag && words[i][0] != '-' && !arguments->verb)
            arguments->verb = words[i];
    }
    return NULL;
}

void complete_write(struct buffer *out, struct arguments *arguments, int count, char **words)
{
    const char *last = count > 0 ? words[count - 1] : "";
    struct completion completion = {out, arguments, "", last, false};
    const struct flag *awaiting = read_words(arguments, count - 1, words);
    const char *value;
    const struct flag *joined = valued_flag(arguments, last, &value);
    bool flags_ended = false;
    for (int i = 0; i + 1 < count; i++)
        flags_ended |= text_equal(words[i], "--");
    if (flags_ended) {
        offer_operand(&completion);
    } else if (awaiting) {
        offer_value(&completion, awaiting->type);
    } else if (joined && value) {
        completion.lead = arena_substring(arguments->arena, last, (size_t)(value - last));
        completion.typed = value;
        offer_value(&completion, joined->type);
    } else if (last[0] == '-') {
        offer_flags(&completion);
    } else {
        completion.may_be_flag = true;
        offer_operand(&completion);
    }
}
