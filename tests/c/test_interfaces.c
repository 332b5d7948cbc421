/* What a third party's pass can ask: an op's interfaces, and a value's users. */
#include "toy_ops.h"

#include <tenon/interface.h>

static const tn_ir *ir;
static tn_program *program;

static tn_status fetch_table(tn_registrar *registrar)
{
    ir = tn_ir_table(registrar->host);
    return TN_OK;
}

static void start(void)
{
    static const char text[] = "func.func @main(%x: tensor<2xf64>) {\n"
                               "  %y = \"toy.add\"(%x, %x)\n"
                               "  %z = \"base.concat\"(%y, %x)\n"
                               "  return %z, %x\n"
                               "}\n";
    define_toy_ops();
    assert_ok(extend(fetch_table, NULL));
    assert_ok(tn_program_parse(runtime, text, strlen(text), "text", &program, &error));
}

static tn_status add_interface(tn_registrar *registrar)
{
    return registrar->host->add_interface(registrar, registrar->data);
}

static tn_status attach(const char *op, uint32_t version, const char *table)
{
    return extend(add_interface, TN_SIZED(tn_interface_def, .op = op, .name = "toy.cost",
                                          .version = version, .table = table));
}

START_TEST(an_interface_is_found_by_op_name_and_version)
{
    start();
    assert_ok(attach("toy.add", 1, "first"));
    assert_ok(attach("toy.add", 2, "second"));
    const tn_node *add = ir->first(program);
    ck_assert_str_eq(ir->find_interface(add, "toy.cost", 1), "first");
    ck_assert_str_eq(ir->find_interface(add, "toy.cost", 2), "second");
    ck_assert_ptr_null(ir->find_interface(add, "toy.cost", 3));
    ck_assert_ptr_null(ir->find_interface(add, "toy.price", 1));
    ck_assert_ptr_null(ir->find_interface(ir->last(program), "toy.cost", 1));

    assert_ok(attach("toy.add", 1, "latest"));
    ck_assert_str_eq(ir->find_interface(add, "toy.cost", 1), "latest");
    tn_program_release(program);
}
END_TEST

START_TEST(any_plugin_may_attach_one_to_an_op_that_exists)
{
    start();
    assert_ok(attach("base.concat", 1, "foreign"));
    ck_assert_str_eq(ir->find_interface(ir->last(program), "toy.cost", 1), "foreign");
    assert_fails(attach("toy.ad", 1, "lost"), TN_PLUGIN_ERROR, "no op 'toy.ad'");
    assert_fails(attach("toy.add", 1, NULL), TN_PLUGIN_ERROR, "needs an op and a table");
    tn_program_release(program);
}
END_TEST

START_TEST(a_redefined_op_does_not_inherit_an_interface)
{
    start();
    assert_ok(attach("toy.add", 1, "old"));
    assert_ok(DEFINE_OP("toy.add(f64[...] x) -> f64[...]", .run = NULL));
    tn_node *node;
    assert_ok(ir->insert(program, NULL, ir->find_op(runtime, "toy.add"),
                         ARGS(tn_arg_value(ir->input(program, 0))), &node, &error));
    ck_assert_ptr_null(ir->find_interface(node, "toy.cost", 1));
    tn_program_release(program);
}
END_TEST

START_TEST(a_value_lists_a_user_for_each_use_but_its_outputs)
{
    start();
    tn_value *x = ir->input(program, 0);
    tn_node *add = ir->first(program);
    tn_node *concat = ir->last(program);
    tn_node *users[4] = {0};
    ck_assert_int_eq(ir->value_use_count(x), 4);
    ck_assert_int_eq(ir->value_users(x, NULL, 0), 3);
    ck_assert_int_eq(ir->value_users(x, users, 1), 3);
    ck_assert_ptr_null(users[1]);
    ck_assert_int_eq(ir->value_users(x, users, 4), 3);
    ck_assert_int_eq((users[0] == add) + (users[1] == add) + (users[2] == add), 2);
    ck_assert(users[0] == concat || users[1] == concat || users[2] == concat);

    assert_ok(ir->replace(ir->node_result(add, 0), x, &error));
    assert_ok(ir->erase(add, &error));
    ck_assert_int_eq(ir->value_users(x, users, 4), 2);
    ck_assert(users[0] == concat && users[1] == concat);
    tn_program_release(program);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_interface_is_found_by_op_name_and_version);
    tcase_add_test(tests, any_plugin_may_attach_one_to_an_op_that_exists);
    tcase_add_test(tests, a_redefined_op_does_not_inherit_an_interface);
    tcase_add_test(tests, a_value_lists_a_user_for_each_use_but_its_outputs);
}
