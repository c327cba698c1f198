//! `#[derive(Row)]`. The macro only lists a type's fields; `rowshunt::ToValue` converts each.

mod options;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Field, Fields, parse_macro_input, parse_quote};

use crate::options::Options;

#[proc_macro_derive(Row, attributes(row))]
pub fn derive_row(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    expand(input).unwrap_or_else(Error::into_compile_error).into()
}

fn expand(mut input: DeriveInput) -> syn::Result<TokenStream> {
    Options::parse(&input.attrs, &[])?;
    let fields = match &input.data {
        Data::Enum(variants) => return unit_enum(&input, variants),
        Data::Struct(data) if matches!(data.fields, Fields::Named(_)) || data.fields.len() == 1 => {
            &data.fields
        }
        _ => {
            let kinds = "`Row` is for structs with named fields, newtypes and enums without data";
            return Err(Error::new(input.ident.span(), kinds));
        }
    };
    let members = fields.iter().filter_map(|field| Member::of(field, &input.ident).transpose());
    let members = members.collect::<syn::Result<Vec<_>>>()?;
    if input.generics.type_params().next().is_some() {
        let bounds = &mut input.generics.make_where_clause().predicates;
        for Member { rust_type, .. } in &members {
            bounds.push(parse_quote!(#rust_type: ::rowshunt::ToValue));
        }
    }
    Ok(match fields {
        Fields::Named(_) => structure(&input, &members),
        _ => to_value(&input, &members[0].sql_type, &members[0].value),
    })
}

/// A field that conditions can read.
struct Member<'f> {
    name: String,
    rust_type: &'f syn::Type,
    /// Expressions for its `rowshunt::Type`, and for its `rowshunt::Value`.
    sql_type: TokenStream,
    value: TokenStream,
}

impl<'f> Member<'f> {
    /// `None` if the field is skipped.
    fn of(field: &'f Field, owner: &Ident) -> syn::Result<Option<Member<'f>>> {
        let (allowed, access): (&[_], _) = match &field.ident {
            Some(name) => (&["rename", "skip", "decimal"], quote!(self.#name)),
            None => (&["decimal"], quote!(self.0)),
        };
        let (options, rust_type) = (Options::parse(&field.attrs, allowed)?, &field.ty);
        if options.skip {
            return Ok(None);
        }
        if mentions(rust_type.to_token_stream(), owner) {
            let advice = "an SQL type cannot contain itself; leave this out with `#[row(skip)]`";
            return Err(Error::new_spanned(rust_type, advice));
        }
        // With this span, a type that is not a `ToValue` is reported at its field.
        let convert = quote_spanned!(rust_type.span()=> <#rust_type as ::rowshunt::ToValue>);
        Ok(Some(Member {
            name: field.ident.as_ref().map(|own| options.name(own)).unwrap_or_default(),
            rust_type,
            sql_type: match options.decimal {
                Some((precision, scale)) => quote!(::rowshunt::Type::Decimal(#precision, #scale)),
                None => quote!(#convert::sql_type()),
            },
            value: quote!(#convert::to_value(&#access, __scratch)),
        }))
    }
}

/// Whether a type names `owner`. After `::`, the same name is some other module's.
fn mentions(ty: TokenStream, owner: &Ident) -> bool {
    let mut is_qualified = false;
    ty.into_iter().any(|token| {
        let is_colon = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
        match (std::mem::replace(&mut is_qualified, is_colon), token) {
            (false, TokenTree::Ident(name)) => name == *owner || name == "Self",
            (_, TokenTree::Group(group)) => mentions(group.stream(), owner),
            _ => false,
        }
    })
}

fn structure(input: &DeriveInput, members: &[Member]) -> TokenStream {
    let names: Vec<_> = members.iter().map(|member| &member.name).collect();
    let types: Vec<_> = members.iter().map(|member| &member.sql_type).collect();
    let values: Vec<_> = members.iter().map(|member| &member.value).collect();
    let positions = 0..members.len();
    let nested = to_value(
        input,
        &quote!(::rowshunt::Type::Struct([#((#names.into(), #types)),*].into())),
        &quote!(::rowshunt::Value::Struct(__scratch.slice(&[#(#values),*]))),
    );
    let (name, visibility) = (&input.ident, &input.vis);
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #nested

        impl #parameters #name #arguments #bounds {
            /// The fields that conditions can read, to compile a router for.
            #[allow(dead_code)]
            #visibility fn schema() -> ::rowshunt::Schema {
                ::rowshunt::Schema::new([#(::rowshunt::Field::new(#names, #types)),*])
            }
        }

        #[automatically_derived]
        impl #parameters ::rowshunt::Row for #name #arguments #bounds {
            #[inline(always)]
            fn value<'__row>(
                &'__row self,
                __field: ::rowshunt::FieldRef<'_>,
                __scratch: &'__row ::rowshunt::Scratch,
            ) -> ::rowshunt::Value<'__row> {
                match __field.index() {
                    #(#positions => #values,)*
                    _ => ::rowshunt::Value::Null,
                }
            }

            #[inline(always)]
            fn check(
                &self,
                __read: ::rowshunt::FieldsRead<'_>,
                __scratch: &::rowshunt::Scratch,
            ) -> ::core::result::Result<(), ::rowshunt::Fault> {
                static __NAMES: &[&str] = &[#(#names),*];
                __read.check_names(&__NAMES, __scratch)
            }
        }
    }
}

/// An enum's value is the name of its variant.
fn unit_enum(input: &DeriveInput, data: &DataEnum) -> syn::Result<TokenStream> {
    let mut arms = TokenStream::new();
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            return Err(Error::new_spanned(variant, "a variant with data has no SQL value"));
        }
        let own = &variant.ident;
        let name = Options::parse(&variant.attrs, &["rename"])?.name(own);
        arms.extend(quote!(Self::#own => #name,));
    }
    let value = quote!(::rowshunt::Value::Text(match *self { #arms }));
    Ok(to_value(input, &quote!(::rowshunt::Type::String), &value))
}

fn to_value(input: &DeriveInput, sql_type: &TokenStream, value: &TokenStream) -> TokenStream {
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    quote! {
        #[automatically_derived]
        impl #parameters ::rowshunt::ToValue for #name #arguments #bounds {
            fn sql_type() -> ::rowshunt::Type {
                #sql_type
            }

            #[inline]
            fn to_value<'__row>(
                &'__row self,
                __scratch: &'__row ::rowshunt::Scratch,
            ) -> ::rowshunt::Value<'__row> {
                #value
            }
        }
    }
}
