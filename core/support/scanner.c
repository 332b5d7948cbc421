#include "support/scanner.h"

#include "support/error.h"
#include "support/number.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

char tn_scan_peek(tn_scanner *scanner)
{
    scanner->at += strspn(scanner->at, " \t\r\n");
    return *scanner->at;
}

bool tn_scan_accept(tn_scanner *scanner, const char *token)
{
    tn_scan_peek(scanner);
    size_t length = strlen(token);
    if (strncmp(scanner->at, token, length) != 0)
        return false;
    if (is_word_character(token[length - 1]) && is_word_character(scanner->at[length]))
        return false;
    scanner->at += length;
    return true;
}

void tn_scan_write_expected(tn_scanner *scanner, const char *what)
{
    if (tn_scan_peek(scanner) == '\0')
        tn_error_write(scanner->error, TN_INVALID, "expected %s, but the text ends", what);
    else if (strncmp(scanner->at, "\u00A0", strlen("\u00A0")) == 0)
        tn_error_write(scanner->error, TN_INVALID,
                       "expected %s at column %td, but found a no-break space", what,
                       scanner->at - scanner->text + 1);
    else
        tn_error_write(scanner->error, TN_INVALID, "expected %s at column %td, but found '%.24s'",
                       what, scanner->at - scanner->text + 1, scanner->at);
}

tn_status tn_scan_expect(tn_scanner *scanner, const char *token)
{
    if (tn_scan_accept(scanner, token))
        return TN_OK;
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", token);
    return tn_scan_expected(scanner, quoted);
}

tn_status tn_scan_end(tn_scanner *scanner)
{
    return tn_scan_peek(scanner) == '\0' ? TN_OK : tn_scan_expected(scanner, "the end");
}

tn_word tn_scan_word(tn_scanner *scanner)
{
    bool starts_with_digit = is_digit(tn_scan_peek(scanner));
    tn_word word = {scanner->at, 0};
    while (!starts_with_digit && is_word_character(word.text[word.length]))
        word.length++;
    scanner->at += word.length;
    return word;
}

bool tn_word_is(tn_word word, const char *text)
{
    return strncmp(word.text, text, (size_t)word.length) == 0 && text[word.length] == '\0';
}

tn_status tn_scan_number(tn_scanner *scanner, tn_arg *out_number)
{
    tn_scan_peek(scanner);
    const char *start = scanner->at;
    char *integer_end;
    errno = 0;
    int64_t integer = strtoll(start, &integer_end, 10);
    bool integer_overflows = errno == ERANGE;
    char *end;
    errno = 0;
    double real = tn_double_parse(start, &end);
    if (end == start)
        return tn_scan_expected(scanner, "a number");

    bool is_integer = end == integer_end;
    if (is_integer ? integer_overflows : errno == ERANGE && isinf(real))
        return tn_error_set(scanner->error, TN_INVALID, "%.*s does not fit in 64 bits",
                            (int)(end - start), start);
    *out_number = is_integer ? tn_arg_int(integer) : tn_arg_float(real);
    scanner->at = end;
    return TN_OK;
}

tn_status tn_scan_string(tn_scanner *scanner, tn_arena *arena, const char **out_text)
{
    char quote = tn_scan_peek(scanner);
    if (quote != '"' && quote != '\'')
        return tn_scan_expected(scanner, "a string in quotes");
    const char *start = scanner->at + 1;
    const char *end = start;
    while (*end != '\0' && *end != quote)
        end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    if (*end == '\0')
        return tn_scan_expected(scanner, "a string with a closing quote");

    char *text = tn_arena_alloc(arena, (size_t)(end - start) + 1, 1);
    if (!text)
        return tn_error_memory(scanner->error);
    *out_text = text;
    for (scanner->at = start; scanner->at < end; scanner->at++) {
        if (*scanner->at != '\\') {
            *text++ = *scanner->at;
            continue;
        }
        static const char escapes[] = "\\'\"nt";
        const char *escape = strchr(escapes, *++scanner->at);
        if (!escape)
            return tn_scan_expected(scanner, "one of \\ ' \" n t after a backslash");
        *text++ = "\\'\"\n\t"[escape - escapes];
    }
    scanner->at = end + 1;
    return TN_OK;
}
